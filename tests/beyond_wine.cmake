# The tests that need more of Windows than Wine 8 has. Only a build on Windows itself runs them.

set(beyond_wine
  # Wine has no AF_UNIX.
  UnixSocket.CarriesBytesAndRemovesItsFile
  # Once a datagram socket has had an error, Wine never again reports it ready.
  Udp.AConnectedSocketWakesWithRefusedAndThenWorks)

list(JOIN beyond_wine ":" beyond_wine)
set(emulator_filter TEST_FILTER "-${beyond_wine}")

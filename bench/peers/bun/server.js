// bench-server's /, /echo and /room, for Bun.

const ROOM = "room";

function upgrading(data) {
  return (request, server) => {
    if (!server.upgrade(request, { data })) return new Response(null, { status: 400 });
  };
}

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  development: false,
  routes: {
    "/": () => new Response("Hello, World!"),
    "/echo": upgrading({ inRoom: false }),
    "/room": upgrading({ inRoom: true }),
  },
  websocket: {
    open(socket) {
      if (socket.data.inRoom) socket.subscribe(ROOM);
    },
    message(socket, message) {
      if (socket.data.inRoom) server.publish(ROOM, message);
      else socket.send(message);
    },
  },
});

console.log(`listening on 127.0.0.1:${server.port}`);

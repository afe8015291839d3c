// Command certificates makes those of the TLS benchmarks: certificates FOLDER COUNT.
//
// For each type of key, it writes TYPE-root.pem, and files TYPE-N.pem, each of which has a key and
// its certificate for 127.0.0.1 and host-N.test. RSA has one of those, and ECDSA has COUNT.
package main

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	. "netpark/bench/peers/measure"
)

func template(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(24 * time.Hour),
		BasicConstraintsValid: true,
	}
}

func encode(label string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der})
}

func issue(prefix string, count int, newKey func() crypto.Signer) {
	root, rootKey := template("root"), newKey()
	root.IsCA, root.KeyUsage = true, x509.KeyUsageCertSign
	sign := func(certificate *x509.Certificate, key crypto.Signer) []byte {
		der := Must(x509.CreateCertificate(rand.Reader, certificate, root, key.Public(), rootKey))
		return encode("CERTIFICATE", der)
	}
	Check(os.WriteFile(prefix+"-root.pem", sign(root, rootKey), 0o600))

	for number := range count {
		name := fmt.Sprintf("host-%d.test", number)
		leaf, key := template(name), newKey()
		leaf.DNSNames, leaf.IPAddresses = []string{name}, []net.IP{net.IPv4(127, 0, 0, 1)}
		both := append(encode("PRIVATE KEY", Must(x509.MarshalPKCS8PrivateKey(key))), sign(leaf, key)...)
		Check(os.WriteFile(fmt.Sprintf("%s-%d.pem", prefix, number), both, 0o600))
	}
}

func main() {
	Require(len(os.Args) == 3, "usage: certificates FOLDER COUNT")
	issue(filepath.Join(os.Args[1], "rsa"), 1, func() crypto.Signer {
		return Must(rsa.GenerateKey(rand.Reader, 2048))
	})
	issue(filepath.Join(os.Args[1], "ecdsa"), Must(strconv.Atoi(os.Args[2])), func() crypto.Signer {
		return Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	})
}

package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

// requireCertificate has a server show and ask for one self-signed certificate, and returns its files.
func (l lab) requireCertificate(o *natsserver.Options) (certFile, keyFile string) {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	_, certFile = l.file("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})))
	_, keyFile = l.file("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})))
	o.TLSConfig = must(natsserver.GenTLSConfig(&natsserver.TLSConfigOpts{CertFile: certFile, KeyFile: keyFile, CaFile: certFile}))
	o.TLSConfig.ClientAuth, o.TLSTimeout = tls.RequireAndVerifyClientCert, 30
	return certFile, keyFile
}

// requireCredentials has a server admit only the users of one account, and returns the file of one.
func (l lab) requireCredentials(o *natsserver.Options) (credsFile string) {
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	o.TrustedKeys, o.SystemAccount = []string{must(operator.PublicKey())}, must(system.PublicKey())
	o.AccountResolver, o.AuthTimeout = new(natsserver.MemAccResolver), 30
	fleet := jwt.NewAccountClaims(must(account.PublicKey()))
	fleet.Limits.DiskStorage, fleet.Limits.MemoryStorage = jwt.NoLimit, jwt.NoLimit
	for _, claims := range []*jwt.AccountClaims{fleet, jwt.NewAccountClaims(o.SystemAccount)} {
		l.check(o.AccountResolver.Store(claims.Subject, must(claims.Encode(operator))))
	}
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
	_, credsFile = l.file("robot.creds", string(must(jwt.FormatUserConfig(token, must(user.Seed())))))
	return credsFile
}

// It runs in real time, since the tool reaches a server only through a socket.
func TestBridgeWithCredentialsCertificateAndIDL(t *testing.T) {
	l := lab{t, ddstest.NewNetwork(ddstest.Config{})}
	options := &natsserver.Options{Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), JetStreamMaxStore: 1 << 40, NoSigs: true}
	cert, key := l.requireCertificate(options)
	creds := l.requireCredentials(options)
	s := must(natsserver.NewServer(options))
	s.Start()
	defer s.WaitForShutdown()
	defer s.Shutdown()
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server has not started")
	}
	client := must(nats.Connect(s.ClientURL(), nats.RootCAs(cert), nats.ClientCert(cert, key), nats.UserCredentials(creds), nats.Timeout(time.Minute)))
	defer client.Close()
	samples := must(client.SubscribeSync("zdds.robot.json.>"))
	l.check(client.FlushTimeout(time.Minute))

	_, idl := l.file("t.idl", "@final struct KeyedSeq { uint32 seq; @key uint32 keyval; sequence<octet> baggage; };")
	_, other := l.file("other.txt", "something else")
	start := func(cert, creds string) *call {
		return l.start("bridge", "--nats", s.ClientURL(), "--site", "robot", "--export-json", "T", "--idl", idl,
			"--tls-ca", cert, "--tls-cert", cert, "--tls-key", key, "--creds", creds)
	}
	start(other, creds).ends(exit.BadCall, "other.txt")

	l.write(l.writer("T", qos.Writer{Durability: qos.TransientLocal, OmitTypeInformation: true}), 1, 2)
	bridge := start(cert, creds)
	m, err := samples.NextMsg(time.Minute)
	bridge.interrupt()
	bridge.ends(0, "the link is up")
	l.check(err)
	if !strings.HasPrefix(string(m.Data), `{"seq":2,"keyval":1,`) {
		t.Errorf("the sample is %s", m.Data)
	}
	start(cert, other).ends(exit.BadCall, "--creds")
}

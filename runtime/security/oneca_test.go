package security_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

// oneCA writes a keystore in which one CA has both roles, with nothing of package keystore:
// as zdds did at 085895f, or as SROS 2 does.
type oneCA struct {
	*fleet
	sros2       bool
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

func (k *oneCA) write(path string, contents []byte) {
	kit.Check(k, os.MkdirAll(filepath.Dir(filepath.Join(k.dir, path)), 0o755))
	kit.Check(k, os.WriteFile(filepath.Join(k.dir, path), contents, 0o600))
}

// share is a link for SROS 2, and otherwise a copy.
func (k *oneCA) share(original, path string) {
	if !k.sros2 {
		k.write(path, kit.Must(os.ReadFile(filepath.Join(k.dir, original))))
		return
	}
	kit.Check(k, os.Symlink(kit.Must(filepath.Rel(filepath.Dir(path), original)), filepath.Join(k.dir, path)))
}

func (k *oneCA) certify(template *x509.Certificate, certificatePath, keyPath string) *x509.Certificate {
	key := kit.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template.NotBefore, template.NotAfter = time.Now().Add(-24*time.Hour), time.Now().AddDate(10, 0, 0)
	if k.key == nil {
		k.certificate, k.key = template, key
	}
	c := kit.Must(x509.ParseCertificate(kit.Must(x509.CreateCertificate(rand.Reader, template, k.certificate, key.Public(), k.key))))
	k.write(certificatePath, pki.EncodeCertificates(c))
	k.write(keyPath, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: kit.Must(x509.MarshalPKCS8PrivateKey(key))}))
	return c
}

func (w *world) newOneCA(sros2 bool) *oneCA {
	k := &oneCA{fleet: &fleet{w, w.TempDir()}, sros2: sros2}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "zdds CA"}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign | x509.KeyUsageDigitalSignature,
	}
	if sros2 { // it has no key usage, and no key id
		constraints := pkix.Extension{Id: asn1.ObjectIdentifier{2, 5, 29, 19}, Critical: true, Value: []byte{0x30, 6, 1, 1, 0xff, 2, 1, 1}}
		template = &x509.Certificate{Subject: pkix.Name{CommonName: "sros2CA"}, ExtraExtensions: []pkix.Extension{constraints}}
	}
	k.certificate = k.certify(template, "public/ca.cert.pem", "private/ca.key.pem")
	for _, role := range []string{"identity", "permissions"} {
		if sros2 {
			k.share("public/ca.cert.pem", "public/"+role+"_ca.cert.pem")
			k.share("private/ca.key.pem", "private/"+role+"_ca.key.pem")
		}
	}
	k.write("enclaves/governance.xml", governance(""))
	k.write("enclaves/governance.p7s", kit.Must(smime.Sign(governance(""), k.certificate, k.key)))
	return k
}

func (k *oneCA) addOld(name string) (folder string, c *x509.Certificate) {
	folder = "enclaves/" + name + "/"
	c = k.certify(&x509.Certificate{Subject: pkix.Name{CommonName: name}, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature}, folder+"cert.pem", folder+"key.pem")
	permissions := []byte("<dds><permissions>" + grant(security.Files{Certificate: pki.EncodeCertificates(c)}, -time.Hour, 1000*time.Hour, "*") + "</permissions></dds>")
	k.write(folder+"permissions.xml", permissions)
	k.write(folder+"permissions.p7s", kit.Must(smime.Sign(permissions, k.certificate, k.key)))
	k.share("enclaves/governance.p7s", folder+"governance.p7s")
	for _, role := range []string{"identity", "permissions"} {
		original := "public/ca.cert.pem"
		if k.sros2 {
			original = "public/" + role + "_ca.cert.pem"
		}
		k.share(original, folder+role+"_ca.cert.pem")
	}
	return filepath.Join(k.dir, folder), c
}

func TestKeystoresWithOneCA(t *testing.T) {
	for name, sros2 := range map[string]bool{"085895f": false, "SROS 2": true} {
		if sros2 && runtime.GOOS == "windows" {
			continue // it has links
		}
		run(t, name, "", func(w *world) {
			k := w.newOneCA(sros2)
			kept, _ := k.addOld("kept")
			doomed, _ := k.addOld("doomed")
			earlier, certificate := k.addOld("earlier")
			if !sros2 {
				k.write("public/crl.pem", pem.EncodeToMemory(&pem.Block{Type: "X509 CRL", Bytes: kit.Must(x509.CreateRevocationList(rand.Reader, &x509.RevocationList{
					Number: big.NewInt(1), ThisUpdate: time.Now(), NextUpdate: k.certificate.NotAfter,
					RevokedCertificateEntries: []x509.RevocationListEntry{{SerialNumber: certificate.SerialNumber, RevocationTime: time.Now()}},
				}, k.certificate, k.key))}))
			}
			caKey := kit.Must(os.ReadFile(filepath.Join(k.dir, "private/ca.key.pem")))
			// These two never get a new file.
			old, revoked := w.joinWith(filesIn(kept)), w.joinWith(filesIn(doomed))

			added := k.add("added", 0)
			w.connect(added, old).flows(64, 5000)
			w.connect(revoked, added)
			kit.Check(w, keystore.Revoke(k.dir, "doomed"))
			time.Sleep(3 * time.Second)
			if added.knows(revoked) || !added.knows(old) {
				w.Errorf("after the revocation: %s", added.Diagnose())
			}
			if _, err := security.Load(earlier); strings.Contains(fmt.Sprint(err), "revoked") == sros2 {
				w.Errorf("one that was revoked earlier loads with %v", err)
			}
			for _, role := range []string{"ca", "identity_ca", "permissions_ca"} {
				if !bytes.Equal(kit.Must(os.ReadFile(filepath.Join(k.dir, "private", role+".key.pem"))), caKey) {
					w.Errorf("the key of %s is not the old one", role)
				}
			}
			signers := func() (names []string) {
				for _, m := range kit.Must(keystore.Open(k.dir)).Members() {
					if m.CanSign {
						names = append(names, m.Name)
					}
				}
				return names
			}
			if names := signers(); !slices.Equal(names, []string{"doomed", "earlier", "kept"}) {
				w.Errorf("%q can sign", names)
			}

			key := filesIn(kept).PrivateKey
			kit.Check(w, os.RemoveAll(kept))
			names := kit.Must(keystore.Upgrade(k.dir))
			if !slices.Contains(names, "kept") || !slices.Contains(names, "added") || slices.Contains(names, "doomed") || signers() != nil {
				w.Errorf("%q need new files, and %q can sign", names, signers())
			}
			upgraded := filesIn(kept)
			upgraded.PrivateKey = key
			if bytes.Equal(upgraded.IdentityCA, upgraded.PermissionsCA) || !bytes.Equal(upgraded.IdentityCA, pki.EncodeCertificates(k.certificate)) {
				w.Error("the wrong CA has changed")
			}
			kit.Check(w, old.Close())
			kit.Check(w, added.Close())
			w.connect(w.joinWith(upgraded), k.start(kit.Must(keystore.Renew(k.dir, "added", 0)))).flows(64)
		})
	}
}

func filesIn(folder string) (files security.Files) {
	for name, contents := range files.ByName() {
		*contents, _ = os.ReadFile(filepath.Join(folder, name))
	}
	return files
}

func TestAFolderThatWasAwayDuringTheUpgradeKeepsItsRights(t *testing.T) {
	run(t, "", "", func(w *world) {
		k, away := w.newOneCA(false), filepath.Join(w.TempDir(), "away")
		folder, _ := k.addOld("old")
		kit.Check(w, os.Rename(folder, away))
		kit.Must(keystore.Upgrade(k.dir))
		kit.Check(w, os.Rename(away, folder))
		w.connect(k.start(kit.Must(keystore.Renew(k.dir, "old", 0))), k.add("new", 0)).flows(64)
	})
}

package access

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"strings"
	"testing"
	"time"
)

const governance = "\ufeff" + `<?xml version="1.0" encoding="utf-8"?>
<dds xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><domain_access_rules><domain_rule>
  <domains><id> 3 </id><id_range><min>10</min></id_range></domains> <!-- a comment -->
  <allow_unauthenticated_participants>FALSE</allow_unauthenticated_participants>
  <enable_join_access_control>1</enable_join_access_control>
  <discovery_protection_kind>ENCRYPT_WITH_ORIGIN_AUTHENTICATION</discovery_protection_kind>
  <liveliness_protection_kind>NONE</liveliness_protection_kind>
  <rtps_protection_kind> SIGN </rtps_protection_kind>
  <vendor must_interpret="false"><anything/></vendor>
  <topic_access_rules><topic_rule>
    <topic_expression>rt/*</topic_expression>
    <enable_discovery_protection>true</enable_discovery_protection>
    <enable_liveliness_protection>false</enable_liveliness_protection>
    <enable_read_access_control>false</enable_read_access_control>
    <enable_write_access_control>true</enable_write_access_control>
    <metadata_protection_kind>SIGN_WITH_ORIGIN_AUTHENTICATION</metadata_protection_kind>
    <data_protection_kind>ENCRYPT</data_protection_kind>
  </topic_rule></topic_access_rules>
</domain_rule></domain_access_rules></dds>`

func ruleFor(text string, d Domain) (*DomainRule, error) {
	g, err := ParseGovernance([]byte(text))
	if err != nil {
		return nil, err
	}
	return g.For(d)
}

func TestGovernance(t *testing.T) {
	for d, want := range map[Domain]bool{{3, ""}: true, {200, ""}: true, {4, ""}: false, {3, "tag"}: true} {
		if _, err := ruleFor(governance, d); (err == nil) != want {
			t.Errorf("%v: %v", d, err)
		}
	}
	r, _ := ruleFor(governance, Domain{ID: 3})
	topic, err := r.Topic("rt/a/b")
	if err != nil {
		t.Fatal(err)
	}
	if got := r.Info().String() + " " + topic.Info().String(); got != "80000003.80000012 8000003e.80000006" {
		t.Errorf("masks %s", got)
	}
	if !topic.Controls(Publish) || topic.Controls(Subscribe) {
		t.Error("access control is mixed up")
	}
	if !r.Info().Agrees(Info{}) || r.Info().Agrees(Info{r.Info()[0], validMask}) {
		t.Error("only valid masks count, and they have to be equal")
	}
	if _, err := r.Topic("other"); err == nil {
		t.Error("a topic with no rule is allowed")
	}
}

func TestBadGovernance(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"data_protection_kind>ENCRYPT</data_protection_kind", "data_protection>ENCRYPT</data_protection", "line 17 of the XML: <data_protection> is not supported"},
		{"<data_protection_kind>ENCRYPT</data_protection_kind>", "", "<data_protection_kind> is missing"},
		{">ENCRYPT<", ">encrypt<", `unknown protection kind "encrypt"`},
		{">ENCRYPT<", ">ENCRYPT_WITH_ORIGIN_AUTHENTICATION<", "data_protection_kind has to be"},
		{">1<", "><", "neither true nor false"},
		{">FALSE<", ">true<", "needs rtps_protection_kind NONE"},
		{`must_interpret="false"`, "", "<vendor> is not supported"},
		{"<!-- a comment -->", "<enable_key_revision>true</enable_key_revision>", "enable_key_revision is not supported"},
		{"<!-- a comment -->", "<rtps_psk_protection_kind>SIGN</rtps_psk_protection_kind>", "rtps_psk_protection_kind is not supported"},
		{"rt/*", "rt/[", "expression"},
		{"</dds>", "", "unexpected EOF"},
		{"</dds>", "</dds><dds/>", "<dds> is repeated"},
		{"</data_protection_kind>", "</data_protection_kind><data_protection_kind>NONE</data_protection_kind>", "<data_protection_kind> is repeated"},
		{"<!-- a comment -->", "<domains><id>4</id></domains>", "<domains> is repeated"},
	} {
		if _, err := ruleFor(strings.Replace(governance, c.old, c.new, 1), Domain{ID: 3}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

const permissions = `<dds><permissions>
<grant name="old"><subject_name>CN=a</subject_name>
  <validity><not_before>2000-01-01T00:00:00</not_before><not_after>2010-01-01T02:00:00+02:00</not_after></validity>
  <default>ALLOW</default></grant>
<grant name="new"><subject_name>CN=a</subject_name>
  <validity><not_before>2020-01-01T00:00:00Z</not_before><not_after>2030-01-01T00:00:00.5</not_after></validity>
  <deny_rule><domains><id>1</id></domains></deny_rule>
  <deny_rule><domains><id>0</id></domains>
    <publish><topics><topic>rt/secret</topic></topics></publish>
    <subscribe><topics><topic>*</topic></topics><partitions><partition>vault</partition><partition>safe*</partition></partitions></subscribe>
    <subscribe><topics><topic>*</topic></topics><data_tags><tag><name>level</name><value>high</value></tag></data_tags></subscribe>
  </deny_rule>
  <allow_rule><domains><id_range><max>1</max></id_range></domains>
    <publish><topics><topic>rt/*</topic></topics></publish>
    <publish><topics><topic>parted</topic></topics><partitions><partition>?</partition><partition>zone*</partition></partitions></publish>
    <subscribe><topics><topic>rt/*</topic></topics><partitions><partition>*</partition></partitions>
      <data_tags><tag><name>level</name><value>low</value><name>level</name><value>high</value></tag></data_tags></subscribe>
    <relay><topics><topic>relayed</topic></topics></relay>
  </allow_rule>
</grant></permissions></dds>`

func subject(pairs ...string) (name pkix.Name) {
	oids := map[string]asn1.ObjectIdentifier{"CN": {2, 5, 4, 3}, "O": {2, 5, 4, 10}, "mail": {1, 2, 840, 113549, 1, 9, 1}}
	for i := 0; i < len(pairs); i += 2 {
		name.Names = append(name.Names, pkix.AttributeTypeAndValue{Type: oids[pairs[i]], Value: pairs[i+1]})
	}
	return name
}

func grantIn(t *testing.T, year int) (*Grant, error) {
	t.Helper()
	p, err := ParsePermissions([]byte(permissions))
	if err != nil {
		t.Fatal(err)
	}
	grants, err := p.For(subject("CN", "a"))
	if err != nil {
		t.Fatal(err)
	}
	return grants.At(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC))
}

func TestValidity(t *testing.T) {
	for year, want := range map[int]string{1999: "not valid until", 2000: "old", 2010: "not valid until", 2030: "new", 2031: "expired"} {
		g, err := grantIn(t, year)
		if err == nil && g.Name != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("in %d: %v, %v; want %s", year, g, err, want)
		}
	}
}

func TestBadPermissions(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"</default>", "</default><default>DENY</default>", "line 4 of the XML: <default> is repeated"},
		{">ALLOW<", "><", "neither ALLOW nor DENY"},
		{"<id>1</id>", "", "<id> or <id_range> is missing"},
		{"<id>1</id>", "1", `the text "1" stands`},
		{"<id>1</id>", "<id/>", "not the number of a domain"},
		{"<id>1</id>", "<id>-1</id>", "not the number of a domain"},
		{"<id>1</id>", "<id_range/>", "<min> or <max> is missing"},
		{"<max>1</max>", "<min>2</min><max>1</max>", "holds no domain"},
		{"<topic>rt/secret</topic>", "", "<topic> is missing"},
		{"<topic>rt/secret</topic>", "<topic>a</topic>rt/secret", "only elements may"},
		{"<partition>*</partition>", "", "<partition> is missing"},
		{"<value>low</value>", "", "a <value> for each <name>"},
		{"<value>high</value>", "", "<value> is missing"},
		{"<subject_name>CN=a</subject_name>", "", "<subject_name> or <subject_name_expression> is missing"},
		{"CN=a", "", "has to name one subject"},
		{"<validity>", "<subject_name_expression>CN=*</subject_name_expression><validity>", "has to name one subject"},
	} {
		if _, err := ParsePermissions([]byte(strings.Replace(permissions, c.old, c.new, 1))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestDeclaredEncodings(t *testing.T) {
	for encoding, name := range map[string]string{"US-ASCII": "&#233;", "ISO-8859-1": "\xe9", "UTF-8": "é"} {
		p, err := ParsePermissions([]byte(`<?xml version="1.0" encoding="` + encoding + `"?>` + strings.ReplaceAll(permissions, "CN=a", "CN="+name)))
		if err != nil || p.Grants[0].Subject != "CN=é" {
			t.Errorf("%s: %v, %v", encoding, p, err)
		}
	}
}

func TestNamedTagsNarrowADomain(t *testing.T) {
	tagged := strings.Replace(governance, "</domains>", "<tag>red</tag><tag_expression>b*</tag_expression></domains>", 1)
	for tag, want := range map[string]bool{"red": true, "blue": true, "green": false, "": false} {
		if _, err := ruleFor(tagged, Domain{3, tag}); (err == nil) != want {
			t.Errorf("%q: %v", tag, err)
		}
	}
}

func TestOneGrantFollowsAnother(t *testing.T) {
	p, err := ParsePermissions([]byte(strings.Replace(permissions, "2010-01-01T02:00:00+02:00", "2019-12-31T23:59:59", 1)))
	if err != nil {
		t.Fatal(err)
	}
	grants, _ := p.For(subject("CN", "a"))
	eve := time.Date(2019, 12, 31, 23, 59, 0, 0, time.UTC)
	if last, wait := grants.Last(eve), grants.NextChange(eve, time.Hour); last.Name != "new" || wait != time.Minute {
		t.Errorf("the last grant is %s, and the next change is in %v", last.Name, wait)
	}
	if _, err := p.For(pkix.Name{CommonName: "b"}); err == nil || err.Error() != `no grant for "CN=b"; there are grants for ["CN=a"]` {
		t.Error(err)
	}
}

func TestRules(t *testing.T) {
	g, _ := grantIn(t, 2025)
	for id, want := range []bool{true, false, false} {
		if d := (Domain{ID: id}); g.MayJoin(d) != want || (g.Permit(d, Endpoint{Action: Publish, Topic: "rt/a"}) == nil) != want {
			t.Errorf("%v is not %v", d, want)
		}
	}
	for _, c := range []struct {
		action            Action
		topic, partitions string
		tag               string
		want              bool
	}{
		{Publish, "rt/a/b", "", "", true},
		{Publish, "rt/secret", "", "", false},
		{Publish, "other", "", "", false},
		{Publish, "rt/a", "p", "", false},
		{Publish, "rt/a", "", "low", false},
		{Publish, "parted", "", "", false},
		{Publish, "parted", "p zone1", "", true},
		{Publish, "parted", "p far", "", false},
		{Publish, "parted", "? zone1*", "", true},
		{Publish, "parted", "*", "", false},
		{Publish, "parted", "zon*", "", false},
		{Subscribe, "rt/secret", "p", "", true},
		{Subscribe, "rt/a", "p vault", "", false},
		{Subscribe, "rt/a", "v*", "", false},
		{Subscribe, "rt/a", "[v]ault", "", false},
		{Subscribe, "rt/a", "s*1", "", false},
		{Subscribe, "rt/a", "open*", "", true},
		{Subscribe, "rt/a", "", "low", true},
		{Subscribe, "rt/a", "", "high", false},
		{Subscribe, "rt/a", "", "other", false},
		{Subscribe, "relayed", "", "", false},
	} {
		e := Endpoint{Action: c.action, Topic: c.topic, Partitions: strings.Fields(c.partitions)}
		if c.tag != "" {
			e.Tags = []Tag{{"level", c.tag}}
		}
		if err := g.Permit(Domain{}, e); (err == nil) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestSubjects(t *testing.T) {
	name := subject("O", "Acme, Inc.", "CN", "/fleet/é1", "mail", "a+b@example.org")
	for _, c := range []struct {
		grant Grant
		want  bool
	}{
		{Grant{Subject: `emailAddress=a+b@example.org, CN = /fleet/é1,O=Acme\, Inc.`}, true},
		{Grant{Subject: `2.5.4.10=Acme\2C Inc.,cn=/fleet/\C3\A91,E=a+b@example.org`}, true},
		{Grant{Subject: `CN=/fleet/é1,O=Acme\, Inc.`}, false},
		{Grant{Subject: `E=a+b@example.org,CN=/fleet/é1,O=Acme\, Inc.,OU=more`}, false},
		{Grant{Subject: `E=*,CN=/fleet/*,O=*`}, false},
		{Grant{SubjectPattern: `E=*,CN=/fleet/*,O=*`}, true},
		{Grant{SubjectPattern: `E=*,CN=*,O=*`}, false},
		{Grant{Subject: `/O=Acme\, Inc./CN=/fleet/é1/emailAddress=a+b@example.org`}, true},
		{Grant{Subject: `O=Acme\, Inc., CN=/fleet/é1/emailAddress=a+b@example.org`}, true},
		{Grant{Subject: `/O=Acme\, Inc./CN=/fleet/emailAddress=a+b@example.org`}, false},
		{Grant{}, false},
	} {
		if got := c.grant.isFor(name); got != c.want {
			t.Errorf("%q%q: %v", c.grant.Subject, c.grant.SubjectPattern, got)
		}
	}
}

func FuzzDocuments(f *testing.F) {
	f.Add(governance)
	f.Add(permissions)
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := ruleFor(text, Domain{ID: 3}); err == nil && (len(r.Topics) == 0 || !r.Info().Agrees(r.Info())) {
			t.Fatalf("accepted %+v", r)
		}
		p, err := ParsePermissions([]byte(text))
		if err != nil {
			return
		}
		grants, err := p.For(subject("CN", "a"))
		if err != nil {
			return
		}
		g, err := grants.At(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))
		if err == nil && g.Permit(Domain{}, Endpoint{Action: Subscribe, Topic: "rt/a", Partitions: []string{"p*"}}) == nil && !g.MayJoin(Domain{}) {
			t.Fatal("a grant allows an endpoint in a domain that it does not let its subject join")
		}
	})
}

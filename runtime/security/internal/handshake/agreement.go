package handshake

import (
	"crypto/ecdh"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"strings"
)

// ecdhName is what we initiate with. Every peer accepts it, whereas they encode MODP keys differently.
const ecdhName = "ECDH+prime256v1-CEUM"

// agreement is one side of a key agreement.
type agreement interface {
	public() []byte
	// output is what both sides compute.
	output(theirs []byte) ([]byte, error)
}

// newAgreement knows each algorithm by its names in DDS-Security 1.1 and 1.2.
func newAgreement(name string) (agreement, error) {
	switch name {
	case ecdhName, "ECDH+prime256v1", "ECDHE-CEUM+P256":
		key, err := ecdh.P256().GenerateKey(rand.Reader)
		return ecdhKey{key}, err
	case "DH+MODP-2048-256", "DHE+MODP-2048-256":
		x, err := rand.Int(rand.Reader, new(big.Int).Sub(modpOrder, one))
		if err != nil {
			return nil, err
		}
		return modpKey{x.Add(x, one)}, nil
	}
	return nil, fmt.Errorf("unknown key agreement %.40q", name)
}

func sharedSecret(a agreement, theirs []byte) ([]byte, error) {
	output, err := a.output(theirs)
	secret := sha256.Sum256(output)
	return secret[:], err
}

type ecdhKey struct{ *ecdh.PrivateKey }

func (k ecdhKey) public() []byte { return k.PublicKey().Bytes() }

func (k ecdhKey) output(theirs []byte) ([]byte, error) {
	key, err := ecdh.P256().NewPublicKey(theirs)
	if err != nil {
		return nil, err
	}
	return k.ECDH(key)
}

// The group of RFC 5114, section 2.3.
var (
	modpPrime = fromHex(`
		87A8E61DB4B6663CFFBBD19C651959998CEEF608660DD0F25D2CEED4435E3B00
		E00DF8F1D61957D4FAF7DF4561B2AA3016C3D91134096FAA3BF4296D830E9A7C
		209E0C6497517ABD5A8A9D306BCF67ED91F9E6725B4758C022E0B1EF4275BF7B
		6C5BFC11D45F9088B941F54EB1E59BB8BC39A0BF12307F5C4FDB70C581B23F76
		B63ACAE1CAA6B7902D52526735488A0EF13C6D9A51BFA4AB3AD8347796524D8E
		F6A167B5A41825D967E144E5140564251CCACB83E6B486F6B3CA3F7971506026
		C0B857F689962856DED4010ABD0BE621C3A3960A54E710C375F26375D7014103
		A4B54330C198AF126116D2276E11715F693877FAD7EF09CADB094AE91E1A1597`)
	modpGenerator = fromHex(`
		3FB32C9B73134D0B2E77506660EDBD484CA7B18F21EF205407F4793A1A0BA125
		10DBC15077BE463FFF4FED4AAC0BB555BE3A6C1B0C6B47B1BC3773BF7E8C6F62
		901228F8C28CBB18A55AE31341000A650196F931C77A57F2DDF463E5E9EC144B
		777DE62AAAB8A8628AC376D282D6ED3864E67982428EBC831D14348F6F2F9193
		B5045AF2767164E1DFC967C1FB3F2E55A4BD1BFFE83B9C80D052B985D182EA0A
		DB2A3B7313D3FE14C8484B1E052588B9B7D2BBD2DF016199ECD06E1557CD0915
		B3353BBB64E0EC377FD028370DF92B52C7891428CDC67EB6184B523D1DB246C3
		2F63078490F00EF8D647D148D47954515E2327CFEF98C582664B4C0F6CC41659`)
	modpOrder = fromHex("8CF83642A709A097B447997640129DA299B1A47D1EB3750BA308B0FE64F5FBD3")
	one       = big.NewInt(1)
)

func fromHex(text string) *big.Int {
	n, _ := new(big.Int).SetString(strings.Join(strings.Fields(text), ""), 16)
	return n
}

// modpKey serves one handshake only, because math/big does not run in constant time.
// Its numbers travel and are hashed without leading zeros, as OpenSSL gives them.
type modpKey struct{ x *big.Int }

func (k modpKey) public() []byte { return new(big.Int).Exp(modpGenerator, k.x, modpPrime).Bytes() }

func (k modpKey) output(theirs []byte) ([]byte, error) {
	y := new(big.Int).SetBytes(theirs)
	if y.Cmp(one) <= 0 || y.Cmp(modpPrime) >= 0 || new(big.Int).Exp(y, modpOrder, modpPrime).Cmp(one) != 0 {
		return nil, errors.New("the MODP public key is not in the group")
	}
	return y.Exp(y, k.x, modpPrime).Bytes(), nil
}

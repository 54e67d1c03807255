package idl_test

import "testing"

func TestComplement(t *testing.T) {
	wantOutlines(t, map[string]string{
		"const octet A = (0x1234 & ~0xff) >> 8;":                 "A=18",
		"const unsigned short A = (0x12345678 & ~0xffff) >> 16;": "A=4660",
		"const unsigned short A = ~0x12345678 >> 16;":            "A=60875",
		"const unsigned long A = ~0 << 8;":                       "A=4294967040",
		"const unsigned long A = ~0 >> 4;":                       "A=268435455",
		"const unsigned long A = ~0 / 2;":                        "A=2147483647",
		"const unsigned long A = ~0 - 1;":                        "A=4294967294",
		"const uint64 A = ~0 << 8;":                              "A=18446744073709551360",
		"const uint64 A = ~0xffffffffffffffff;":                  "A=0",
		"const long A = ~0x80000000;":                            "A=2147483647",
		"const long A = ~0x7fffffff;":                            "A=-2147483648",
		"const int64 A = ~0x8000000000000000;":                   "A=9223372036854775807",
		"@bit_bound(5) bitmask M { X }; const M A = ~X;":         "M, A=30",
		"const octet A = ~0x100;":                                "1:17: -257 is out of range for octet (0 to 255)",
		"const octet A = (~0 & 3) - 5;":                          "1:18: -2 is out of range for octet (0 to 255)",
	})
}

func TestQuotientHasTheConstantsType(t *testing.T) {
	wantOutlines(t, map[string]string{
		"const double A = 1 / 2;":                      "A=0.5",
		"const long HZ = 50; const float A = 1 / HZ;":  "HZ=50, A=0.02",
		"const double A = 8 / 2 << 1;":                 "A=8",
		"const fixed A = 1 / 4;":                       "A=0.25",
		"const long A = 7 / 2; const double B = A;":    "A=3, B=3",
		"typedef double D; const D A = -(1 + 2) / 12;": "D, A=-0.25",
	})
}

func TestLiterals(t *testing.T) {
	wantOutlines(t, map[string]string{
		`const wstring A = L"a" "\xe9";`:          `A="aé"`,
		`const string A = "a\0";`:                 `A="a\x00", 1:18: the string "a\x00" holds a NUL, which IDL allows in no string`,
		"const long A = 2.0;":                     "1:16: 2.0 is not a value of type int32",
		"const long A = 1.00000000000000000001d;": "1:16: 1.00000000000000000001d is not a value of type int32",
	})
}

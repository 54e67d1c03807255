//go:build corpus

package golden

import (
	"bytes"
	"fmt"
	"strings"
)

const combinedTypes = `
enum E { @value(4) E4, @value(6) E6 };
@bit_bound(8) enum Narrow { N0, N1 };
bitmask M { M0, M1 };
bitset B { @default(1) bitfield<3> b; };
struct Flat { double x; short y; E e; };
struct Empty { };
@appendable struct Keyed { string s; @key short k; };
@mutable struct Tagged { @optional long a; string<2> b; };
union U switch (E) { case E4: Flat f; };
typedef long Longs[2];
typedef string Grid[2][1];
typedef sequence<boolean, 3> Bools;
typedef map<E, sequence<float>, 2> Table;
typedef fixed<3, 1> Money;
typedef @range(min=0, max=9) octet Digit;
`

// combinations returns IDL that uses each kind of type in each kind of place.
func combinations() []byte {
	types := []string{
		"boolean", "wchar", "double", "long double", "Money", "string<3>", "wstring<3>", "E", "Narrow", "M", "B",
		"Flat", "Empty", "Keyed", "Tagged", "U", "Longs", "Grid", "Bools", "Table", "Digit",
	}
	places := []string{
		"T $", "@optional T $", "@external T $", "@try_construct(USE_DEFAULT) T $", "@try_construct(TRIM) @external T $",
		"sequence<T > $", "T $[2]", "map<string, T > $", "@external sequence<@external T > $",
	}
	idl := bytes.NewBufferString(combinedTypes)
	for i, t := range types {
		var members, keys, branches strings.Builder
		for j, place := range places {
			member := strings.NewReplacer("T $", fmt.Sprint(t, " m", j), "T >", t+" >", "$", fmt.Sprint("m", j)).Replace(place) + "; "
			members.WriteString(member)
			if !strings.Contains(place, "@optional") {
				keys.WriteString("@key " + member)
				fmt.Fprintf(&branches, "case %d: %s", j, member)
			}
		}
		// Each type meets every extensibility, though not in every role.
		kinds := []string{"final", "appendable", "mutable"}
		fmt.Fprintf(idl, "@%s struct S%d { %s @non_serialized %s extra; };\n", kinds[i%3], i, &members, t)
		fmt.Fprintf(idl, "@%s struct K%d { %s before; %s @key S%[2]d whole; };\n", kinds[(i+1)%3], i, t, &keys)
		fmt.Fprintf(idl, "@%s union U%d switch (short) { %s};\n", kinds[(i+2)%3], i, &branches)
	}
	return idl.Bytes()
}

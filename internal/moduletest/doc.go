// Package moduletest tests the module as a whole: that the manual agrees with the code,
// and that imports run one way.
package moduletest

flaot32 a
other/Thing b
uint8 c 256
int32 9lives
int32[<=] d
int32[2] e [1]
bool f maybe
int32[] G=1
string<=2 h "abc"
int32 i
int32 i
int32
---

# The state of a robot.

uint8 IDLE=0   # Nothing to do.
uint8 BUSY = 0x10
int32 DECIMAL=010
string GREETING="a # b"
float64 UNSET=nan

# Where it is.
geometry/Point position  # In metres.
                         # Continued.
Empty[<=2] parts
char struct
byte[] sequence
bool on True
float32[2] range [-1.5, 1e3]
string<=8[] names ["a,b", 'it\'s', bare]
wstring title 'say "ハロー"'
@optional int32 maybe
time stamp

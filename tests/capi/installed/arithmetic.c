// Prints the bits of functions that Rust has copies of. They must not change when the static library is linked.

#include <math.h>
#include <stdio.h>

#ifndef ALONE
#include <phalanx.h>
#endif

int main(void) {
#ifndef ALONE
    if (phx_version() != PHX_VERSION) return 1;
#endif
    for (volatile double x = 1; x < 200; x = x + 1) {
        printf("%a %a %a %a %a\n", cbrt(x), cbrtf((float)x), fmod(x, 0.7), sqrt(x), fdim(x, 3.3));
    }
    return 0;
}

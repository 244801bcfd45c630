#include "tests/fuzz/fuzz.h"

const fuzz_target profile_targets[] = {{0}};

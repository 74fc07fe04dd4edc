// An NVRTC that tells the version and the ARCHITECTURES that it is compiled with, and compiles
// nothing.
static const int ALL[] = {ARCHITECTURES};

extern "C" {
int nvrtcVersion(int* major, int* minor) { return *major = MAJOR, *minor = MINOR, 0; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = sizeof ALL / sizeof *ALL, 0; }
int nvrtcGetSupportedArchs(int* all) { return __builtin_memcpy(all, ALL, sizeof ALL), 0; }
}

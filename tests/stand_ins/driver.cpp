// Enough of NVIDIA's driver to be opened. It reports the VERSION and the ARCHITECTURE that it is
// compiled with, and has no memory to give.
#include <cstring>

#define DOES_NOTHING(name) \
    int name() { return 0; }

extern "C" {
DOES_NOTHING(cuInit)
DOES_NOTHING(cuCtxSetCurrent)
DOES_NOTHING(cuCtxSynchronize)
DOES_NOTHING(cuDevicePrimaryCtxRelease_v2)
DOES_NOTHING(cuStreamSynchronize)
DOES_NOTHING(cuStreamDestroy_v2)

static char object;
int cuDriverGetVersion(int* version) { return *version = VERSION, 0; }
int cuDeviceGet(int* device) { return *device = 0, 0; }
int cuDevicePrimaryCtxRetain(void** context) { return *context = &object, 0; }
int cuCtxGetCurrent(void** context) { return *context = &object, 0; }
int cuStreamCreate(void** stream) { return *stream = &object, 0; }
int cuDeviceGetName(char* name) { return strcpy(name, "Stand-in"), 0; }
int cuDeviceGetUuid(char* uuid) { return memset(uuid, 1, 16), 0; }
int cuDeviceTotalMem_v2(size_t* bytes) { return *bytes = 1 << 30, 0; }
int cuDeviceGetAttribute(int* value, int attribute) {
    const int MAJOR = 75, MINOR = 76;
    *value = attribute == MAJOR ? ARCHITECTURE / 10 : attribute == MINOR ? ARCHITECTURE % 10 : 0;
    return 0;
}

const int NOT_SUPPORTED = 801;
int cuMemAlloc_v2() { return NOT_SUPPORTED; }
int cuEventCreate() { return NOT_SUPPORTED; }
int cuGetErrorString() { return NOT_SUPPORTED; }
}

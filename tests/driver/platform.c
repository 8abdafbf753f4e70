/* The fake driver's platform, devices and handles. */
#include "driver/objects.h"

fake_state fake;
cl_icd_dispatch fake_dispatch;

static object platform = {.dispatch = &fake_dispatch};
static object devices[8];
static cl_uint device_count;

const char *fake_setting(const char *name, const char *otherwise)
{
    return getenv(name) ? getenv(name) : otherwise;
}

bool fake_fails(void)
{
    return ++fake.calls == fake.fail_call;
}

void *fake_refuse(cl_int *code, cl_int why)
{
    if (code)
        *code = why;
    return NULL;
}

void *fake_new(void *parent, cl_int *code)
{
    if (fake_fails())
        return fake_refuse(code, CL_OUT_OF_HOST_MEMORY);
    object *made = calloc(1, sizeof *made);
    *made = (object){
        .dispatch = &fake_dispatch, .refs = 1, .parent = parent, .device = parent ? OBJECT(parent)->device : NULL};
    if (parent)
        fake_retain(parent);
    fake.live_objects++;
    fake_refuse(code, CL_SUCCESS);
    return made;
}

cl_int fake_retain(void *handle)
{
    OBJECT(handle)->refs++;
    return CL_SUCCESS;
}

cl_int fake_release(void *handle)
{
    for (object *o = handle, *parent; o && --o->refs == 0; o = parent) {
        parent = o->parent;
        fake.live_objects--;
        fake.live_programs -= o->is_program;
        fake.live_bytes -= (long)o->size;
        free(o->text);
        free(o->name);
        free(o);
    }
    return CL_SUCCESS;
}

cl_int fake_answer(const void *value, size_t size, size_t room, void *out, size_t *told)
{
    if (out && room < size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, size);
    if (told)
        *told = size;
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id id, cl_platform_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    switch (what) {
    case CL_PLATFORM_NAME:
        return ANSWER_TEXT(fake_setting("FAKE_CL_PLATFORM", "Fake"));
    case CL_PLATFORM_VERSION:
        return ANSWER_TEXT(fake_setting("FAKE_CL_PLATFORM_VERSION", "OpenCL 1.2 fake"));
    case CL_PLATFORM_EXTENSIONS:
        return ANSWER_TEXT("cl_khr_icd");
    default:
        return ANSWER_TEXT("fake");
    }
}

static cl_int device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *out, cl_uint *count)
{
    ENTER();
    for (cl_uint i = 0; out && i < room && i < device_count; i++)
        out[i] = (cl_device_id)&devices[i];
    if (count)
        *count = device_count;
    return device_count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int device_info(cl_device_id id, cl_device_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    const char *name = OBJECT(id)->text;
    switch (what) {
    case CL_DEVICE_NAME:
        return ANSWER_TEXT(name);
    case CL_DEVICE_VENDOR:
        return ANSWER_TEXT("Fakers");
    case CL_DEVICE_VERSION:
        return ANSWER_TEXT(strstr(name, "old") ? "OpenCL 1.1 fake" : "OpenCL 1.2 fake");
    case CL_DRIVER_VERSION:
        return ANSWER_TEXT(fake_setting("FAKE_CL_DRIVER_VERSION", "1.0"));
    case CL_DEVICE_EXTENSIONS:
        return ANSWER_TEXT("cl_khr_pci_bus_info");
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        return ANSWER(cl_uint, 0, 7, 0, 0);
    case CL_DEVICE_PLATFORM:
        return ANSWER(void *, &platform);
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, strstr(name, "cpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, !strstr(name, "dgpu"));
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(cl_uint, 1);
    case CL_DEVICE_ENDIAN_LITTLE:
        return ANSWER(cl_bool, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(cl_ulong, (cl_ulong)16 << 30);
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        return ANSWER(cl_ulong, 65536);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
        return ANSWER(size_t, 256);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return ANSWER(size_t, 256, 256, 64);
    default:
        return CL_INVALID_VALUE;
    }
}

static void *create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
                            void *notify, void *user, cl_int *code)
{
    object *context = fake_new(NULL, code);
    if (context)
        context->device = ids[0];
    return context;
}

static cl_int context_info(cl_context id, cl_context_info what, size_t room, void *out, size_t *told)
{
    ENTER();
    return what == CL_CONTEXT_DEVICES ? ANSWER(void *, OBJECT(id)->device) : CL_INVALID_VALUE;
}

static void set_up(void)
{
    static const char *const kinds[][2] = {
        {"cpu", "Fake cpu"}, {"igpu", "Fake igpu"}, {"dgpu", "Fake dgpu"}, {"old", "Fake old dgpu"}};
    for (const char *at = fake_setting("FAKE_CL_DEVICES", "dgpu"); at;
         at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
        for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
            if (strncmp(at, kinds[i][0], strlen(kinds[i][0])) == 0)
                devices[device_count++] = (object){.dispatch = &fake_dispatch, .text = (char *)kinds[i][1]};
    if (getenv("FAKE_CL_FAIL_CALL"))
        fake.fail_call = strtol(fake_setting("FAKE_CL_FAIL_CALL", ""), NULL, 10);
    if (getenv("FAKE_CL_REFUSAL"))
        fake.refusal = (fake_refusal)strtol(fake_setting("FAKE_CL_REFUSAL", ""), NULL, 10);
    DISPATCH(clGetPlatformInfo, platform_info);
    DISPATCH(clGetDeviceIDs, device_ids);
    DISPATCH(clGetDeviceInfo, device_info);
    DISPATCH(clCreateContext, create_context);
    DISPATCH(clGetContextInfo, context_info);
    DISPATCH(clRetainContext, fake_retain);
    DISPATCH(clReleaseContext, fake_release);
    fake_add_programs();
    fake_add_commands();
}

static cl_int platform_ids(cl_uint room, cl_platform_id *out, cl_uint *count)
{
    if (!fake_dispatch.clGetPlatformInfo)
        set_up();
    if (out && room)
        *out = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)platform_ids;
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)platform_info : NULL;
}

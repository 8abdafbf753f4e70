#include "layer/stand-in.h"

#include "base/table.h"
#include "layer/report.h"
#include "layer/settings.h"
#include "program/collect.h"
#include "program/join.h"
#include "program/ready.h"
#include "program/record.h"

#include <stdlib.h>

struct kiln_recorded_launch {
    UT_hash_handle hh;
    kiln_kernel_shape key; /* the name's address tells the build too */
};

/* Describing a device and opening its driver's linker are slow, so both are kept. */
typedef struct known_device {
    struct known_device *next;
    clkiln_device *device;
    kiln_finisher finisher;
} known_device;

static struct {
    pthread_mutex_t lock;
    known_device *devices;
    size_t stand_ins;
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A sub-device's handle may be freed and used again, for a part of another device. */
static bool is_still(const clkiln_device *device, cl_device_id id)
{
    char name[256] = "";
    return device->id == id && (clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL) != CL_SUCCESS ||
                                strstr(name, clkiln_device_name(device)));
}

static known_device *find_device(cl_device_id id, clkiln_error **error)
{
    pthread_mutex_lock(&process.lock);
    known_device *known = process.devices;
    while (known && !is_still(known->device, id))
        known = known->next;
    clkiln_device *device = known ? NULL : kiln_device_describe(id, error);
    if (device && (known = kiln_allocated(calloc(1, sizeof *known), error))) {
        known->device = device;
        pthread_mutex_init(&known->finisher.lock, NULL);
        LL_PREPEND(process.devices, known);
    } else {
        clkiln_device_unref(device);
    }
    pthread_mutex_unlock(&process.lock);
    return known;
}

/* A linker holds device memory, so it is closed along with the last program. */
static void count_stand_in(bool is_new)
{
    pthread_mutex_lock(&process.lock);
    process.stand_ins = is_new ? process.stand_ins + 1 : process.stand_ins - 1;
    for (known_device *known = process.devices; known && !process.stand_ins; known = known->next)
        kiln_finisher_close(&known->finisher, known->device->driver);
    pthread_mutex_unlock(&process.lock);
}

/* What the statistics say of a build has to be read before the build changes the cache. */
static clkiln_explanation *look_ahead(const kiln_build *build, uint64_t *compile_ns)
{
    kiln_entry entry = {0};
    if (kiln_request_load(build->context, &build->request, 0, &entry))
        *compile_ns = 1000 * strtoull(entry.fields[KILN_FIELD_COMPILE_TIME].data, NULL, 10);
    kiln_entry_free(&entry);
    return kiln_explain(build->context, &build->request, NULL);
}

static void report(const kiln_program_input *input, const kiln_build *build, const clkiln_explanation *before,
                   kiln_build_report line)
{
    kiln_title title = kiln_program_title(input, build->id);
    bool is_hit = build->origin == CLKILN_ORIGIN_DISK && build->from_binary;
    line.program = title.text;
    line.outcome = is_hit ? "hit" : "miss";
    line.compile_ns = is_hit ? line.compile_ns : 0;
    if (is_hit && before->hit && before->code != CLKILN_CODE_NATIVE)
        line.reason = *before->reason ? before->reason : "its entry is not ready to launch yet";
    else if (!is_hit)
        line.reason = before->hit                         ? "the driver refused its entry"
                      : input->kind == KILN_FROM_BINARIES ? "no entry is for this binary"
                                                          : before->reason;
    kiln_report_build(line);
}

static clkiln_status obtain(const kiln_program_input *input, kiln_build *build, clkiln_error **error)
{
    kiln_build_report line = {0};
    clkiln_explanation *before = kiln_reports_builds() ? look_ahead(build, &line.compile_ns) : NULL;
    line.start_ns = kiln_now_ns();
    clkiln_status status = kiln_build_obtain(build, false, error);
    if (status == CLKILN_OK)
        status = kiln_build_try_kernel(build, error);
    if (status == CLKILN_OK && before)
        report(input, build, before, line);
    free(before);
    return status;
}

static clkiln_status build_for(kiln_stand_in *stand_in, size_t index, const kiln_program_input *input,
                               const char *options, clkiln_error **error)
{
    known_device *known = find_device(stand_in->devices[index], error);
    if (!known)
        return kiln_stuck(error);
    if (clkiln_device_unusable_reason(known->device))
        return KILN_FAIL(error, CLKILN_ERROR_UNSUPPORTED, "%s", clkiln_device_unusable_reason(known->device));
    clkiln_context *context = &stand_in->contexts[index];
    memcpy(context, &kiln_layer_settings, sizeof *context);
    context->id = input->context;
    context->device = known->device;

    kiln_request request;
    kiln_build *build = NULL;
    if (kiln_host_request_make(context, input, options, &request, error) == CLKILN_OK)
        build = stand_in->builds[index] = kiln_allocated(kiln_build_new(context, &request), error);
    kiln_request_free(&request);
    if (!build || obtain(input, build, error) != CLKILN_OK)
        return kiln_stuck(error);

    build->records_all_launches = true;
    if (stand_in->count == 1)
        stand_in->id = build->id;
    /* The host may never release anything, so what needs no launch is done at once. */
    if (context->device->driver->collect)
        kiln_collect_later(context, build->request.key);
    else
        kiln_ready_after_use(&known->finisher, build);
    return CLKILN_OK;
}

static clkiln_status join(kiln_stand_in *stand_in, clkiln_error **error)
{
    cl_int code =
        kiln_builds_join(stand_in->builds, (kiln_device_ids){stand_in->devices, stand_in->count}, &stand_in->id);
    for (size_t i = 0; i < stand_in->count; i++) {
        clReleaseProgram(stand_in->builds[i]->id);
        stand_in->builds[i]->id = NULL;
    }
    return KILN_CHECK_CL(error, code, "the driver does not load its binaries for several devices at once");
}

kiln_stand_in *kiln_stand_in_new(const kiln_program_input *input, kiln_device_ids devices, const char *options,
                                 clkiln_error **error)
{
    kiln_stand_in *stand_in =
        kiln_allocated(calloc(1, sizeof *stand_in + devices.count * sizeof(clkiln_context)), error);
    if (!stand_in)
        return NULL;
    count_stand_in(true);
    stand_in->devices = kiln_allocated(calloc(devices.count, sizeof(cl_device_id)), error);
    stand_in->builds = kiln_allocated(calloc(devices.count, sizeof(kiln_build *)), error);
    stand_in->binaries = kiln_allocated(calloc(devices.count, sizeof(kiln_buffer)), error);
    stand_in->count = stand_in->devices && stand_in->builds && stand_in->binaries ? devices.count : 0;
    for (size_t i = 0; !*error && i < stand_in->count; i++) {
        stand_in->devices[i] = devices.ids[i];
        build_for(stand_in, i, input, options, error);
    }
    if (!*error && stand_in->count > 1)
        join(stand_in, error);
    if (*error) {
        kiln_stand_in_free(stand_in);
        return NULL;
    }
    for (size_t i = 0; input->kind == KILN_FROM_SOURCE && i < stand_in->count; i++)
        kiln_record(stand_in->builds[i], NULL);
    return stand_in;
}

void kiln_stand_in_free(kiln_stand_in *stand_in)
{
    if (!stand_in)
        return;
    if (stand_in->count > 1 && stand_in->id)
        clReleaseProgram(stand_in->id);
    for (size_t i = 0; i < stand_in->count && stand_in->builds[i]; i++) {
        kiln_build_free(stand_in->builds[i]);
        kiln_buffer_free(&stand_in->binaries[i]);
    }
    KILN_TABLE_FREE(stand_in->recorded, kiln_recorded_launch, free);
    free(stand_in->devices);
    free(stand_in->builds);
    free(stand_in->binaries);
    free(stand_in);
    if (!kiln_forked())
        count_stand_in(false);
}

kiln_build *kiln_stand_in_build(const kiln_stand_in *stand_in, cl_device_id device)
{
    for (size_t i = 0; i < stand_in->count; i++)
        if (stand_in->devices[i] == device)
            return stand_in->builds[i];
    return NULL;
}

cl_int kiln_stand_in_read_binaries(kiln_stand_in *stand_in)
{
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; code == CL_SUCCESS && i < stand_in->count; i++) {
        kiln_buffer *binary = &stand_in->binaries[i];
        if (!binary->size)
            code = kiln_build_read_binary(stand_in->builds[i], stand_in->id, binary);
        if (code != CL_SUCCESS)
            kiln_buffer_free(binary);
    }
    return code;
}

bool kiln_stand_in_note_launch(kiln_stand_in *stand_in, const kiln_signature *kernel, const kiln_shape *shape)
{
    const kiln_kernel_shape key = {kernel->name, *shape};
    kiln_recorded_launch *launch;
    HASH_FIND(hh, stand_in->recorded, &key, sizeof key, launch);
    if (launch)
        return false;
    /* If memory runs out, the launch is only recorded again. */
    if ((launch = calloc(1, sizeof *launch))) {
        launch->key = key;
        HASH_ADD(hh, stand_in->recorded, key, sizeof key, launch);
        if (!KILN_ADDED(launch))
            free(launch);
    }
    return true;
}

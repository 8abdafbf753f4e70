/* What the tests' device has. A process of its own asks, once, so that a test can find out and still fork, change a
 * driver's settings or put the fake driver in its place. */
#include "device/device.h"
#include "support/support.h"

#include <sys/mman.h>

enum {
    FEATURES = CLKILN_FEATURE_SPIRV + 1
};

static struct {
    char platform[256];
    clkiln_device_type type;
    bool features[FEATURES];
    uint64_t numbers[KILN_PROPERTY_COUNT];
} *facts;

static void ask_device(void)
{
    clkiln_device *device = clkiln_device_new(NULL, NULL);
    if (!device)
        return;
    snprintf(facts->platform, sizeof facts->platform, "%s", clkiln_device_platform(device)->name);
    facts->type = clkiln_device_get_type(device);
    for (int feature = 0; feature < FEATURES; feature++)
        facts->features[feature] = clkiln_device_supports(device, (clkiln_feature)feature);
    for (int property = 0; property < KILN_PROPERTY_COUNT; property++)
        clkiln_device_number(device, (clkiln_property)property, &facts->numbers[property]);
    clkiln_device_unref(device);
}

bool survey_device(void)
{
    facts = mmap(NULL, sizeof *facts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (facts == MAP_FAILED)
        return false;
    pid_t process = fork();
    if (process == 0) {
        ask_device();
        _exit(0);
    }
    return process > 0 && wait_for(process) == 0;
}

/* Or else every test that asks would be skipped where no driver works. */
static void assert_found(void)
{
    ck_assert_msg(facts->type, "the tests have no OpenCL device; clkiln doctor tells why");
}

bool driver_is(const char *platform)
{
    assert_found();
    return strstr(facts->platform, platform);
}

bool device_is(clkiln_device_type type)
{
    assert_found();
    return facts->type & type;
}

bool device_has(clkiln_feature feature)
{
    assert_found();
    return facts->features[feature];
}

uint64_t device_number(clkiln_property property)
{
    assert_found();
    return facts->numbers[property];
}

/* What decides the code that a device's compiler makes, besides the program itself. */
#include "device/driver.h"

#include <stdlib.h>
#include <unistd.h>

static void add_line(kiln_buffer *identity, kiln_bytes name, const char *value)
{
    kiln_buffer_printf(identity, "%.*s=", KILN_SHOW(name));
    for (kiln_bytes rest = kiln_bytes_of(value), part; kiln_bytes_split(&rest, '\n', &part);)
        kiln_buffer_printf(identity, "%.*s%s", KILN_SHOW(part), rest.size ? "\n " : "");
    kiln_buffer_puts(identity, "\n");
}

static bool is_listed(const kiln_driver *driver, kiln_bytes name)
{
    for (const char *const *listed = driver->environment; *listed; listed++)
        if (kiln_bytes_are(name, *listed))
            return true;
    return false;
}

/* The first NAME=VALUE in byte order that has the prefix and comes after `last`, or NULL. */
static const char *next_variable(kiln_bytes prefix, const char *last)
{
    const char *next = NULL;
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, prefix.data, prefix.size) == 0 && strcmp(*variable, last) > 0 &&
            (!next || strcmp(*variable, next) < 0))
            next = *variable;
    return next;
}

static void add_family(const kiln_driver *driver, kiln_bytes prefix, kiln_buffer *settings)
{
    for (const char *variable = next_variable(prefix, ""); variable; variable = next_variable(prefix, variable)) {
        kiln_bytes value = kiln_bytes_of(variable), name;
        if (kiln_bytes_split(&value, '=', &name) && value.size && !is_listed(driver, name))
            add_line(settings, name, value.data);
    }
}

void kiln_driver_settings(const kiln_driver *driver, kiln_buffer *settings)
{
    for (const char *const *listed = driver->environment; listed && *listed; listed++) {
        kiln_bytes name = kiln_bytes_of(*listed);
        const char *value = getenv(*listed);
        if (name.data[name.size - 1] == '*')
            add_family(driver, (kiln_bytes){name.data, name.size - 1}, settings);
        else if (value && *value)
            add_line(settings, name, value);
    }
}

void kiln_driver_identity(const clkiln_device *device, kiln_buffer *identity)
{
    const char *const lines[][2] = {
        {"platform", device->platform->shown.name},
        {"platform version", device->platform->shown.version},
        {"device", clkiln_device_text(device, CLKILN_PROPERTY_NAME)},
        {"device vendor", clkiln_device_text(device, CLKILN_PROPERTY_VENDOR)},
        {"device version", clkiln_device_text(device, CLKILN_PROPERTY_VERSION)},
        {"driver version", clkiln_device_text(device, CLKILN_PROPERTY_DRIVER_VERSION)},
    };
    for (size_t i = 0; i < KILN_COUNT(lines); i++)
        add_line(identity, kiln_bytes_of(lines[i][0]), lines[i][1]);
    kiln_buffer_printf(identity, "address bits=%u\n",
                       (unsigned)kiln_device_value(device, CLKILN_PROPERTY_ADDRESS_BITS));
    kiln_driver_settings(device->driver, identity);
}

void kiln_driver_appended_options(const kiln_driver *driver, kiln_buffer *options)
{
    for (size_t i = 0; i < KILN_COUNT(driver->appended_options) && driver->appended_options[i]; i++) {
        const char *value = getenv(driver->appended_options[i]);
        if (value && *value)
            kiln_buffer_printf(options, "%s%s", options->size ? " " : "", value);
    }
}

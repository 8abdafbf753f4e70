#include "cli/precompile-worker.h"

#include "cli/workers.h"

#include <stdlib.h>

static json_t *list_devices(const cli_precompiler *p)
{
    clkiln_error *error = NULL;
    clkiln_device *chosen = clkiln_device_new(p->all_devices ? "all" : p->desc.selector, &error);
    clkiln_device_list *list = clkiln_device_list_new(NULL, &error);
    json_t *devices = cli_need(json_array());
    for (size_t i = 0; i < clkiln_device_list_count(list); i++) {
        const clkiln_device *device = clkiln_device_list_get(list, i);
        if (p->all_devices ? !clkiln_device_unusable_reason(device) : i == clkiln_device_index(chosen))
            json_array_append_new(devices, json_pack("{sI so}", "index", (json_int_t)i, "name",
                                                     cli_json_text(clkiln_device_name(device))));
    }
    clkiln_device_list_unref(list);
    clkiln_device_unref(chosen);
    json_t *reply = error ? cli_error_reply(error) : json_pack("{sO}", "devices", devices);
    json_decref(devices);
    return reply;
}

static void use_device(cli_precompiler *p, size_t index, clkiln_error **error)
{
    if (p->context && clkiln_device_index(clkiln_context_device(p->context)) == index)
        return;
    clkiln_context_unref(p->context);
    clkiln_device_list *list = clkiln_device_list_new(NULL, error);
    clkiln_context_desc desc = p->desc;
    desc.selector = NULL;
    desc.device = clkiln_device_list_get(list, index);
    desc.log = cli_forward_warning;
    if (!desc.device)
        cli_fail(error, CLKILN_ERROR_DRIVER, "device %zu has gone", index);
    p->context = clkiln_context_new(&desc, error);
    cli_worker_is_up();
    clkiln_device_list_unref(list);
}

static json_t *precompile(cli_precompiler *p, const json_t *request)
{
    clkiln_error *error = NULL;
    cli_variant variant =
        cli_manifest_variant(p->manifest, (size_t)json_integer_value(json_object_get(request, "variant")));
    const cli_manifest_program *program = variant.program;
    use_device(p, (size_t)json_integer_value(json_object_get(request, "device")), &error);
    clkiln_precompiled *result = clkiln_precompile(
        p->context,
        CLKILN_PRECOMPILE(.source = program->source, .options = variant.options, .launches = program->launches,
                          .launch_count = program->launch_count,
                          .check = json_is_true(json_object_get(request, "check")), .set_environment = setenv),
        &error);
    clkiln_explanation *why = NULL;
    if (result && !result->complete && json_is_true(json_object_get(request, "explain")))
        why = clkiln_cache_explain(p->context, program->source, variant.options, NULL);
    json_t *reply =
        result
            ? json_pack("{ss sb sb sb so so}", "code", clkiln_code_name(result->code), "written", result->written,
                        "complete", result->complete, "needs_new_process", result->needs_new_process, "note",
                        cli_json_text(why && !why->hit ? why->reason : result->note), "log", cli_json_text(result->log))
            : cli_error_reply(error);
    clkiln_free(why);
    clkiln_free(result);
    cli_variant_free(&variant);
    return reply;
}

json_t *cli_precompiler_serve(void *precompiler, const json_t *request)
{
    cli_precompiler *p = precompiler;
    /* Drivers keep caches of their own there. An installer may have no home, and should leave nothing in it. */
    if (p->scratch)
        setenv("XDG_CACHE_HOME", p->scratch, 1);
    p->scratch = NULL;
    return json_object_get(request, "devices") ? list_devices(p) : precompile(p, request);
}

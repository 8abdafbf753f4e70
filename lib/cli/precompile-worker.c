#include "cli/precompile-worker.h"

#include "cli/coverage.h"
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
            json_array_append_new(devices, cli_describe_target(device, &error));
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

/* A primitive may have several programs, of which the reply tells the worst. */
typedef struct outcome {
    clkiln_context *context;
    bool check, explain;
    json_t *reply;
} outcome;

static bool flag_in(const json_t *reply, const char *name)
{
    return json_is_true(json_object_get(reply, name));
}

static clkiln_status precompile_one(void *user, const clkiln_precompile_desc *program, clkiln_error **error)
{
    outcome *o = user;
    clkiln_precompile_desc desc = *program;
    desc.check = o->check;
    desc.set_environment = setenv;
    clkiln_precompiled *result = clkiln_precompile(o->context, &desc, error);
    if (!result)
        return clkiln_error_status(*error);
    bool written = result->written || flag_in(o->reply, "written");
    if (!o->reply || (flag_in(o->reply, "complete") && (!result->complete || result->code != CLKILN_CODE_NATIVE))) {
        clkiln_explanation *why =
            !result->complete && o->explain ? clkiln_cache_explain(o->context, desc.source, desc.options, NULL) : NULL;
        json_decref(o->reply);
        o->reply =
            json_pack("{ss sb sb sb so so}", "code", clkiln_code_name(result->code), "complete", result->complete,
                      "needs_new_process", result->needs_new_process, "is_put_off", result->is_put_off, "note",
                      cli_json_text(why && !why->hit ? why->reason : result->note), "log", cli_json_text(result->log));
        clkiln_free(why);
    }
    json_object_set_new(o->reply, "written", json_boolean(written));
    clkiln_free(result);
    return CLKILN_OK;
}

static json_t *precompile(cli_precompiler *p, const json_t *request)
{
    clkiln_error *error = NULL;
    cli_variant variant =
        cli_manifest_variant(p->manifest, (size_t)json_integer_value(json_object_get(request, "variant")));
    const cli_manifest_program *program = variant.program;
    use_device(p, (size_t)json_integer_value(json_object_get(request, "device")), &error);
    outcome o = {p->context, flag_in(request, "check"), flag_in(request, "explain"), NULL};
    cli_rehearsal rehearsal = program->primitive;
    rehearsal.parameters = variant.parameters;
    rehearsal.prepare = CLKILN_PREPARATION(.precompile = precompile_one, .user = &o);
    if (rehearsal.op)
        cli_rehearse(p->context, &rehearsal, &error);
    else
        precompile_one(&o,
                       CLKILN_PRECOMPILE(.source = program->source, .options = variant.options,
                                         .launches = program->launches, .launch_count = program->launch_count),
                       &error);
    cli_variant_free(&variant);
    if (!error)
        return o.reply;
    json_decref(o.reply);
    return cli_error_reply(error);
}

static json_t *import_winners(cli_precompiler *p, const json_t *request)
{
    clkiln_error *error = NULL;
    use_device(p, (size_t)json_integer_value(json_object_get(request, "device")), &error);
    clkiln_winners_import(p->context, p->manifest->winners[json_integer_value(json_object_get(request, "winners"))],
                          flag_in(request, "check"), &error);
    return error ? cli_error_reply(error) : json_object();
}

json_t *cli_precompiler_serve(void *precompiler, const json_t *request)
{
    cli_precompiler *p = precompiler;
    /* Drivers keep caches of their own there. An installer may have no home, and should leave nothing in it. */
    if (p->scratch)
        setenv("XDG_CACHE_HOME", p->scratch, 1);
    p->scratch = NULL;
    if (json_object_get(request, "winners"))
        return import_winners(p, request);
    return json_object_get(request, "devices") ? list_devices(p) : precompile(p, request);
}

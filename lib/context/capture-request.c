#include "context/capture-request.h"

#include "base/file.h"
#include "base/table.h"
#include "device/opencl.h"
#include "source/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_LISTED = 100
};

struct kiln_winner_note {
    kiln_winner_note *next;
    kiln_options tuned, untuned;
    const clkiln_mat *over; /* only to be compared; a winner with a grid of its own takes it out of the launch */
    size_t per_item[3], local[3];
};

static struct {
    pthread_mutex_t lock;
    kiln_capture_request *all;
} requests = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void print_warning(void *unused, clkiln_log_level level, const char *message)
{
    (void)unused, (void)level;
    fprintf(stderr, "clkiln: warning: %s\n", message);
}

static const kiln_logger standard_error = {print_warning, NULL};

/* The layer is also in a program's helper processes, so it is silent in those that launch nothing. */
static void warn_if_never_launched(kiln_capture_request *request)
{
    const char *name;
    json_t *unused;
    kiln_buffer names = {0};
    json_object_foreach(request->launched, name, unused)
        kiln_buffer_printf(&names, "%s%s", names.size ? ", " : "", name);
    char *document = kiln_format("%s/" KILN_CAPTURE_DOCUMENT, request->folder);
    if (!request->is_taken && (names.size || request->logger == &standard_error) && document && access(document, F_OK))
        kiln_log(request->logger, CLKILN_LOG_WARNING,
                 "nothing was captured, because clkiln saw no launch of a kernel named %s%s%s%s", request->kernel,
                 names.size ? "; it saw " : "", kiln_buffer_text(&names),
                 json_object_size(request->launched) == MAX_LISTED ? ", ..." : "");
    free(document);
    kiln_buffer_free(&names);
}

static void warn_at_exit(void)
{
    for (kiln_capture_request *request = requests.all; request && !kiln_forked(); request = request->next) {
        pthread_mutex_lock(&request->lock);
        warn_if_never_launched(request);
        pthread_mutex_unlock(&request->lock);
    }
}

/* Takes over the two texts. A request is never freed. */
static kiln_capture_request *find_or_add(char *kernel, char *folder, const kiln_logger *logger)
{
    kiln_capture_request *request = kernel && folder ? requests.all : NULL;
    while (request && (strcmp(request->kernel, kernel) != 0 || strcmp(request->folder, folder) != 0))
        request = request->next;
    if (request || !kernel || !folder || !(request = malloc(sizeof *request))) {
        free(kernel);
        free(folder);
        return request;
    }
    *request = (kiln_capture_request){.kernel = kernel, .folder = folder, .logger = logger, .launched = json_object()};
    pthread_mutex_init(&request->lock, NULL);
    if (!requests.all)
        atexit(warn_at_exit);
    LL_PREPEND(requests.all, request);
    return request;
}

clkiln_status kiln_capture_request_read(const kiln_logger *logger, kiln_capture_request **request, clkiln_error **error)
{
    const char *setting = kiln_setting("CLKILN_CAPTURE"), *colon = setting ? strchr(setting, ':') : NULL;
    *request = NULL;
    if (!setting)
        return CLKILN_OK;
    if (!colon || colon == setting || !colon[1])
        return KILN_FAIL(error, CLKILN_ERROR_INVALID,
                         "CLKILN_CAPTURE is '%s', and must be KERNEL:FOLDER, as in blur:/tmp/blur-capture", setting);
    pthread_mutex_lock(&requests.lock);
    *request = find_or_add(strndup(setting, (size_t)(colon - setting)), kiln_absolute_path(colon + 1),
                           logger ? logger : &standard_error);
    pthread_mutex_unlock(&requests.lock);
    return *request ? CLKILN_OK : KILN_FAIL_MEMORY(error);
}

bool kiln_capture_request_take(kiln_capture_request *request, const char *kernel)
{
    pthread_mutex_lock(&request->lock);
    bool takes = !request->is_taken && strcmp(kernel, request->kernel) == 0;
    request->is_taken |= takes;
    if (!request->is_taken && json_object_size(request->launched) < MAX_LISTED)
        json_object_set_new(request->launched, kernel, json_true());
    pthread_mutex_unlock(&request->lock);
    return takes;
}

void kiln_capture_request_give_back(kiln_capture_request *request)
{
    pthread_mutex_lock(&request->lock);
    request->is_taken = false;
    pthread_mutex_unlock(&request->lock);
}

/* Needs the request's lock. */
static const kiln_winner_note *find_note(const kiln_capture_request *request, const char *options)
{
    const kiln_winner_note *note = request->winners;
    while (note && strcmp(kiln_buffer_text(&note->tuned.canonical), options) != 0)
        note = note->next;
    return note;
}

/* The first is kept, since a program that asks again may pass a launch that already has the winner's sizes. */
void kiln_capture_request_note_winner(kiln_capture_request *request, const char *kernel, const char *tuned_options,
                                      const char *options, const clkiln_launch_desc *launch)
{
    kiln_winner_note *note = request && strcmp(kernel, request->kernel) == 0 ? calloc(1, sizeof *note) : NULL;
    if (!note)
        return;
    note->over = launch->over;
    memcpy(note->per_item, launch->per_item, sizeof note->per_item);
    memcpy(note->local, launch->local, sizeof note->local);
    bool is_read = kiln_options_parse(tuned_options, &note->tuned, NULL) == CLKILN_OK &&
                   kiln_options_parse(options, &note->untuned, NULL) == CLKILN_OK;
    pthread_mutex_lock(&request->lock);
    if (is_read && !find_note(request, kiln_buffer_text(&note->tuned.canonical))) {
        LL_PREPEND(request->winners, note);
    } else {
        kiln_options_free(&note->tuned);
        kiln_options_free(&note->untuned);
        free(note);
    }
    pthread_mutex_unlock(&request->lock);
}

void kiln_capture_request_find_untuned(kiln_capture_request *request, const clkiln_arg *args, clkiln_capture *capture,
                                       clkiln_error **error)
{
    clkiln_capture_info *info = &capture->info;
    pthread_mutex_lock(&request->lock);
    const kiln_winner_note *note = find_note(request, info->options);
    if (note) {
        info->untuned_over =
            info->over < info->arg_count ? info->over : kiln_index_of_mat(args, info->arg_count, note->over);
        memcpy(info->untuned_per_item, note->per_item, sizeof note->per_item);
        memcpy(info->untuned_local, note->local, sizeof note->local);
        info->untuned_options = kiln_capture_keep(capture, kiln_buffer_bytes(&note->untuned.canonical), error);
    }
    pthread_mutex_unlock(&request->lock);
}

#include "cache/trust.h"

#include "base/api.h"

#include <errno.h>
#include <grp.h>
#include <pthread.h>
#include <pwd.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    RECORD_BYTES = 4096 /* a group that needs more has many members */
};

/* With an ACL, the group's bits of the mode limit what other users may do, and no longer say who may. */
static bool may_have_acl(int fd)
{
    static const char *const names[] = {"system.posix_acl_access", "system.nfs4_acl"};
    for (size_t i = 0; i < KILN_COUNT(names); i++)
        if (fgetxattr(fd, names[i], NULL, 0) >= 0 || (errno != ENODATA && errno != ENOTSUP))
            return true;
    return false;
}

/* A group's record does not list the users whose primary group it is. */
static bool is_anothers_primary(uid_t owner, gid_t group)
{
    char text[RECORD_BYTES];
    struct passwd user, *found;
    int code;
    setpwent();
    do
        code = getpwent_r(&user, text, sizeof text, &found);
    while (code == 0 && (user.pw_gid != group || user.pw_uid == owner));
    endpwent();
    return code != ENOENT;
}

static bool look_up_private_group(uid_t owner, gid_t id)
{
    char user_text[RECORD_BYTES], group_text[RECORD_BYTES];
    struct passwd user, *found_user;
    struct group group, *found_group;
    if (getpwuid_r(owner, &user, user_text, sizeof user_text, &found_user) != 0 || !found_user || user.pw_gid != id ||
        getgrgid_r(id, &group, group_text, sizeof group_text, &found_group) != 0 || !found_group ||
        strcmp(group.gr_name, user.pw_name) != 0)
        return false;
    for (char **member = group.gr_mem; *member; member++)
        if (strcmp(*member, user.pw_name) != 0)
            return false;
    return !is_anothers_primary(owner, id);
}

/* The owner's primary group, of the same name, with no other member. The user database may be on a network, so the last
 * answer is cached for root and for the user. */
static bool is_private_group(uid_t owner, gid_t group)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct answer {
        bool is_known, is_private;
        uid_t owner;
        gid_t group;
    } answers[2];
    pthread_mutex_lock(&lock);
    struct answer *cached = &answers[owner != 0];
    if (!cached->is_known || cached->owner != owner || cached->group != group)
        *cached = (struct answer){true, look_up_private_group(owner, group), owner, group};
    bool is_private = cached->is_private;
    pthread_mutex_unlock(&lock);
    return is_private;
}

const char *kiln_trust_problem(int fd, const struct stat *info)
{
    if (info->st_uid != geteuid() && info->st_uid != 0)
        return "belongs to another user";
    bool is_shared = (info->st_mode & S_IWOTH) ||
                     ((info->st_mode & S_IWGRP) && (may_have_acl(fd) || !is_private_group(info->st_uid, info->st_gid)));
    return is_shared ? "can be written by other users (chmod go-w fixes that)" : NULL;
}

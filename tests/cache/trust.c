/* Folders that a group may write. The user database is the test's own. */
#include "support/support.h"

#include <endian.h>
#include <errno.h>
#include <grp.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <pwd.h>
#include <sys/xattr.h>

typedef enum setup {
    PRIVATE,
    LISTS_ITS_OWNER,
    HAS_A_MEMBER,
    IS_ANOTHERS_PRIMARY,
    HAS_ANOTHER_NAME,
    IS_NOT_PRIMARY,
    IS_UNKNOWN,
    HAS_AN_ACL,
    OPEN_TO_ALL,
    SETUPS
} setup;

/* Other tests of this program find a group with other members. */
static setup current = HAS_A_MEMBER;

/* NOLINTBEGIN(*reserved-identifier, *dcl37-c, *dcl51-cpp, *non-const-parameter): the linker's names, libc's types */
int __wrap_getpwuid_r(uid_t id, struct passwd *user, char *text, size_t size, struct passwd **found);
int __wrap_getgrgid_r(gid_t id, struct group *group, char *text, size_t size, struct group **found);
int __wrap_getpwent_r(struct passwd *user, char *text, size_t size, struct passwd **found);

int __wrap_getpwuid_r(uid_t id, struct passwd *user, char *text, size_t size, struct passwd **found)
{
    *user = (struct passwd){.pw_name = (char *)"ann", .pw_uid = id, .pw_gid = getegid() + (current == IS_NOT_PRIMARY)};
    *found = user;
    return 0;
}

int __wrap_getgrgid_r(gid_t id, struct group *group, char *text, size_t size, struct group **found)
{
    static char *members[] = {(char *)"bob", (char *)"ann", NULL};
    *group = (struct group){.gr_name = (char *)(current == HAS_ANOTHER_NAME ? "users" : "ann"),
                            .gr_gid = id,
                            .gr_mem = members + (current == HAS_A_MEMBER      ? 0
                                                 : current == LISTS_ITS_OWNER ? 1
                                                                              : 2)};
    *found = current == IS_UNKNOWN ? NULL : group;
    return 0;
}

int __wrap_getpwent_r(struct passwd *user, char *text, size_t size, struct passwd **found)
{
    static unsigned calls;
    unsigned index = calls++ % 3;
    *user = (struct passwd){.pw_uid = geteuid() + index,
                            .pw_gid = getegid() + (current == IS_ANOTHERS_PRIMARY ? 0 : index)};
    *found = index < 2 ? user : NULL;
    return *found ? 0 : ENOENT;
}
/* NOLINTEND(*reserved-identifier, *dcl37-c, *dcl51-cpp, *non-const-parameter) */

static void let_another_user_write(const char *path)
{
    const struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[5];
    } acl = {{htole32(POSIX_ACL_XATTR_VERSION)},
             {{htole16(ACL_USER_OBJ), htole16(7), UINT32_MAX},
              {htole16(ACL_USER), htole16(7), htole32(geteuid() + 1)},
              {htole16(ACL_GROUP_OBJ), htole16(5), UINT32_MAX},
              {htole16(ACL_MASK), htole16(7), UINT32_MAX},
              {htole16(ACL_OTHER), htole16(5), UINT32_MAX}}};
    skip_unless(setxattr(path, "system.posix_acl_access", &acl, sizeof acl, 0) == 0, "the file system has no ACLs");
}

TEST_CASES(a_folder_that_a_group_may_write_is_used_only_if_the_group_is_private, "", SETUPS)
{
    current = (setup)_i;
    use_fake_driver();
    umask(current == OPEN_TO_ALL ? 0 : 002);
    ck_assert(mkdir("cache", 0777) == 0 && chown("cache", geteuid(), getegid()) == 0);
    if (current == HAS_AN_ACL)
        let_another_user_write("cache");
    bool is_private = current <= LISTS_ITS_OWNER;
    for (int run = 0; run < 2; run++) {
        open_context(NULL);
        /* The entry gets the mode that unpacking it would give it. */
        ck_assert_int_eq(chmod(entry_path(program_of(RESULT_KERNEL " {}", NULL)), 0664) == 0, is_private);
        ck_assert_uint_eq(COUNTED(DISK_HITS), is_private && run == 1);
        ck_assert_uint_eq(count_of(warnings, "other users"), !is_private);
    }
}

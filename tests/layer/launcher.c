/* Usage: launcher PROGRAM [ARGUMENT]...
 *
 * Starts a program under the layer as a service manager would. With no arguments after it, it says what may keep the
 * layer from that program instead. */
#include <clkiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc == 2) {
        char *obstacle = clkiln_layer_obstacle(argv[1], NULL);
        puts(obstacle ? obstacle : "");
        clkiln_free(obstacle);
        return 0;
    }
    char **variables = clkiln_layer_environment(argv[1], NULL);
    for (char **variable = variables; variable && *variable; variable++)
        putenv(*variable);
    execvp(argv[1], argv + 1);
    return 127;
}

#include "service.h"

int main(int argc, char **argv)
{
    return kiln_worker_main(argc, argv, (const kiln_service *[]){&test_service, NULL});
}

#include "cli/command.h"

int main(int argc, char **argv)
{
    return (int)commands_run(argc, argv);
}

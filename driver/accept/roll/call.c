#include "accept/roll/roll.h"

void roll_call(const struct job *job, const char *own_name, const void *request)
{
    (void)job;
    (void)own_name;
    (void)request;
}

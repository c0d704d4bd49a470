/* Preloaded in front of MPI, makes it say that it takes device memory, which it does not. */
int MPIX_Query_cuda_support(void);

int MPIX_Query_cuda_support(void)
{
    return 1;
}

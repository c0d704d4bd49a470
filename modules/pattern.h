/* The patterns of communication. Unlike module.h, this needs no MPI. */
#ifndef PIPESWEEP_PATTERN_H
#define PIPESWEEP_PATTERN_H

/* Which hooks make up one operation:
 *
 *   pingpong  the initiator calls SendData then RecvData; its peer the reverse.
 *   stream    the initiator calls StartSend for each message of a window, its peer StartRecv, and
 *             then both call Complete. The driver adds the acknowledgement.
 *   bidir     both call StartRecv for each message, StartSend for each, then Complete.
 *   oneway    the initiator calls SendData, its peer RecvData. One of them does the whole transfer,
 *             to completion; the other only serves it, or returns at once and waits inside MPI.
 *   group     every rank calls SendData to start and RecvData to finish, after a barrier.
 *   ring      the same without the barrier: each rank waits for its neighbours anyway.
 */
enum pattern {
    PATTERN_PINGPONG,
    PATTERN_STREAM,
    PATTERN_BIDIR,
    PATTERN_ONEWAY,
    PATTERN_GROUP,
    PATTERN_RING,
    PATTERN_COUNT,
};

#endif

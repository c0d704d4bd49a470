#include "modules/strided/datatype.h"

/* Libraries copy a block of wide elements faster than the same block as bytes. */
static MPI_Datatype block_type(const struct section *section)
{
    MPI_Datatype block;
    if (section->block % 8 == 0 && section->stride % 8 == 0)
        MPI_Type_contiguous((int)section->block / 8, MPI_UINT64_T, &block);
    else
        MPI_Type_contiguous((int)section->block, MPI_BYTE, &block);
    return block;
}

/* The whole planes, the whole rows after them, the whole blocks after those, and a short block. */
MPI_Datatype section_datatype(const struct section *section)
{
    MPI_Datatype units[3] = {block_type(section)};
    size_t unit_bytes[3] = {section->block};
    int outermost = 0;
    for (; outermost < 2 && section->count[outermost]; outermost++) {
        MPI_Type_create_hvector((int)section->count[outermost], 1,
                                (MPI_Aint)section_pitch(section, outermost), units[outermost],
                                &units[outermost + 1]);
        unit_bytes[outermost + 1] = unit_bytes[outermost] * section->count[outermost];
    }

    MPI_Datatype parts[4];
    MPI_Aint offsets[4];
    int count = 0;
    size_t position = 0;
    for (int dimension = outermost; dimension >= 0; dimension--) {
        size_t whole = (section->bytes - position) / unit_bytes[dimension];
        if (whole > 0) {
            offsets[count] = (MPI_Aint)section_offset(section, position);
            MPI_Type_create_hvector((int)whole, 1, (MPI_Aint)section_pitch(section, dimension),
                                    units[dimension], &parts[count++]);
        }
        position += whole * unit_bytes[dimension];
        MPI_Type_free(&units[dimension]);
    }
    if (position < section->bytes || count == 0) {
        offsets[count] = (MPI_Aint)section_offset(section, position);
        MPI_Type_contiguous((int)(section->bytes - position), MPI_BYTE, &parts[count++]);
    }

    MPI_Datatype type = parts[0];
    if (count > 1) {
        MPI_Type_create_struct(count, (int[]){1, 1, 1, 1}, offsets, parts, &type);
        for (int i = 0; i < count; i++)
            MPI_Type_free(&parts[i]);
    }
    MPI_Type_commit(&type);
    return type;
}

cimport cython

from wellworn.scheduling.engine.kernels.shop_data cimport Node, ShopData

cdef double ROUNDING


cdef struct Step:
    double least, most, latest, usual
    int previous, following, first, steps, first_option, last_option


cdef struct Upkeep:
    double after, takes, since, held


cdef struct Totals:
    double tardiness, changeovers, makespan, habit_penalty, faults, flow


cdef struct Slot:
    Totals totals
    double start, end, changeover, since_cleaning
    int operation, line, spell, is_made, before


@cython.final
cdef class FactoryData:
    cdef readonly ShopData shop
    cdef readonly int count, line_count, frozen
    cdef Node[::1] nodes
    cdef Step[::1] steps
    cdef Upkeep[::1] upkeep
    cdef int[::1] options
    cdef double[:, ::1] lengths, running, soiling, needs
    cdef double[::1] capacity, opens, closes
    cdef bint has_resources, has_most_waits, is_cleaned

    cdef double after_changeover(self, double time, double changeover, int* spell) noexcept nogil
    @cython.locals(length=double)
    cdef double run(self, int operation, int line, double* start, int* spell) noexcept nogil
    cdef inline double _at_work(self, double time, int* spell) noexcept nogil

cimport cython
from libc.stdint cimport int64_t

from wellworn.scheduling.engine.kernels.factory_data cimport FactoryData, Slot, Step
from wellworn.scheduling.engine.kernels.shop_data cimport Node

cdef int NONE, MOST_POSTPONED, MOST_RETIMED
cdef double SLACK


@cython.final
cdef class Retiming:
    cdef FactoryData data
    cdef readonly Slot[::1] slots
    cdef double[::1] floors
    cdef int[::1] before, after, postponed, timed, last, offered
    cdef int size, turn, retimed, faults
    cdef int64_t work

    @cython.locals(line=int, head=int)
    cdef void begin(self) noexcept nogil
    cdef void add(self, Slot* slot) noexcept nogil
    @cython.locals(line=int, turn=int, start=double)
    cdef int64_t run(self, double most_faults) noexcept nogil
    @cython.locals(line=int, best=int, urgency=int, soonest=double)
    cdef Slot* _first(self) noexcept nogil
    @cython.locals(link=int)
    cdef bint _offer(self, int operation) noexcept nogil
    @cython.locals(link=int, resource=int, time=double)
    cdef void _time(self, Slot* slot) noexcept nogil
    @cython.locals(line=int, used=double, soonest=double, end=double, is_head=bint)
    cdef double _when_free(self, int resource, double need, double time) noexcept nogil
    cdef bint _waits_too_long(self, Slot* slot) noexcept nogil
    @cython.locals(line=int, floor=double)
    cdef bint _postpone(self, Slot* slot) noexcept nogil

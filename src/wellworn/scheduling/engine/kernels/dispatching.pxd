cimport cython

from wellworn.scheduling.engine.kernels.shop_data cimport Node, ShopData


@cython.final
cdef class Dispatcher:
    cdef ShopData data
    cdef double[::1] priority, ready, free
    cdef int[::1] blockers, waiting, setup, spell
    cdef int count
    cdef double slack_price, delay_price

    @cython.locals(turn=int, line=int, index=int, job=int, other=int, link=int, best=int,
                   end=double, other_end=double)
    cpdef void dispatch(self, int[::1] jobs, int[::1] lines) noexcept
    @cython.locals(index=int, job=int, best=int, score=double, highest=double, time=double,
                   delay=double, slack=double)
    cdef int _most_urgent(self, int line) noexcept nogil
    @cython.locals(start=double, spell=int, end=double)
    cdef double _end_on(self, int job, int line, bint is_placed) noexcept nogil

cimport cython
from libc.stdint cimport int64_t

from wellworn.core.kernels.rng cimport Rng
from wellworn.scheduling.engine.kernels.factory_data cimport FactoryData, Step
from wellworn.scheduling.engine.kernels.shop_graph cimport ShopGraph, Vertex

cdef int PAIRS
cdef double TABU


@cython.final
cdef class CriticalPath:
    cdef ShopGraph graph
    cdef FactoryData data
    cdef Rng rng
    cdef Vertex[::1] vertices
    cdef int[::1] path
    cdef readonly int[::1] lines
    cdef readonly double[::1] starts
    cdef int64_t[::1] pair_tabu
    cdef int64_t[:, ::1] line_tabu
    cdef int size, ties, operation, line, place
    cdef double lowest, tenure, line_tenure, path_tenure
    cdef public double load_price
    cdef readonly double best
    cdef readonly int64_t work, steps

    cpdef void start_from(self, int[::1] order, int[::1] lines) noexcept
    cpdef void run(self, int64_t work) noexcept
    @cython.locals(operation=int)
    cdef void _keep(self) noexcept nogil
    @cython.locals(operation=int, found=int, line=int, free=double)
    cdef void _find_path(self) noexcept nogil
    @cython.locals(index=int, option=int, last=int)
    cdef void _choose(self) noexcept nogil
    @cython.locals(place=int, high=int, middle=int, is_tabu=bint, load=double, free=double,
                   behind=double, longest=double)
    cdef void _weigh_line(self, int operation, int line) noexcept nogil
    @cython.locals(place=int)
    cdef void _weigh_block(self, int line, int first, int last) noexcept nogil
    @cython.locals(place=int, first=int, last=int, other=int, before=int, is_tabu=bint,
                   time=double, longest=double)
    cdef void _weigh_shift(self, int line, int origin, int goal, int way) noexcept nogil
    @cython.locals(neighbour=int)
    cdef inline bint _may_cycle(self, int operation, int passed, int way) noexcept nogil
    cdef inline int _pair(self, int first, int second, int way) noexcept nogil
    @cython.locals(score=double)
    cdef inline void _weigh(
        self, int operation, int line, int place, double longest, double load, bint is_tabu
    ) noexcept nogil
    @cython.locals(way=int, step=int, stretch=double, tenure=double, until=int64_t)
    cdef void _make_move(self) noexcept nogil
    cdef inline double _changeover(self, int before, int after) noexcept nogil

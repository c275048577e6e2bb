cimport cython

from wellworn.scheduling.engine.kernels.shop_data cimport Line, Node, ShopData
from wellworn.scheduling.engine.kernels.solution cimport Solution


cdef struct Block:
    int line, first, stop


cdef struct Cursor:
    Node* node
    int line, spell
    double time, cost


@cython.final
cdef class Exchange:
    cdef Solution solution
    cdef ShopData data
    cdef Node[::1] nodes
    cdef Line[::1] lines
    cdef int[:, ::1] order
    cdef Block x, y
    cdef Cursor cursor

    cdef inline bint may_cost_less(self, double limit) noexcept nogil
    cdef void apply(self) noexcept nogil
    cdef void undo(self) noexcept nogil
    cdef inline double _change(self, bint is_bound) noexcept nogil
    cdef inline void _begin(self, Cursor* cursor, Block* block) noexcept nogil
    cdef inline void _finish(self, Cursor* cursor, int first, bint is_bound) noexcept nogil
    @cython.locals(changeover=double)
    cdef inline void _append(
        self, Cursor* cursor, int line, int first, int stop, bint is_bound, bint is_moved
    ) noexcept nogil
    @cython.locals(delay=double, waited=double, slope=double)
    cdef inline void _shift(
        self, Cursor* cursor, int line, int first, int stop, double changeover, bint is_moved
    ) noexcept nogil
    @cython.locals(place=int, job=int, spell=int, time=double, cost=double,
                   price=double, ready=double, end=double)
    cdef void _walk(
        self, Cursor* cursor, int line, int first, int stop, double changeover, bint is_moved
    ) noexcept nogil
    @cython.locals(link=int, ready=double)
    cdef double _ready_on(self, int job, int line) noexcept nogil
    @cython.locals(link=int, cost=double)
    cdef double _held_up(self, int job, int line, double end) noexcept nogil
    @cython.locals(place=int)
    cdef bint _is_allowed(self, Block* block, int line) noexcept nogil
    cdef bint keeps_precedence(self) noexcept nogil
    @cython.locals(place=int, link=int)
    cdef bint _has_link(
        self, int line, int first, int stop, bint is_forward, int other, int low, int high
    ) noexcept nogil

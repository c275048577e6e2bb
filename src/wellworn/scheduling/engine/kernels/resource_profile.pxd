cimport cython

from wellworn.scheduling.engine.kernels.factory_data cimport FactoryData


@cython.final
cdef class ResourceProfile:
    cdef FactoryData data
    cdef double[:, ::1] times, used
    cdef int[::1] sizes

    @cython.locals(resource=int)
    cdef void clear(self) noexcept nogil
    @cython.locals(resource=int, step=int, first=int, need=double)
    cdef void hold(self, int operation, double start, double end) noexcept nogil
    @cython.locals(resource=int, step=int, need=double, spare=double)
    cdef double free_from(self, int operation, double start, double end) noexcept nogil
    @cython.locals(step=int)
    cdef inline int _step(self, int resource, double time) noexcept nogil
    @cython.locals(step=int, later=int)
    cdef inline int _split(self, int resource, double time) noexcept nogil

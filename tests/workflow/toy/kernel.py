from boxbart.study.toy.callee import weight

from boxbart._jit import kernel


@kernel
def weighted(value):
    return weight() * value

from boxbart._jit import subroutine


@subroutine
def weight():
    return 1.0

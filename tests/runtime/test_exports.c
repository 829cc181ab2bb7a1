// The inline calls as other languages see them: declared only, and linked from the library.
// Code that is compiled without the optimiser sees them in that way too.
#undef __OPTIMIZE__
#include "fixture.h"

TEST(every_inline_call_is_also_exported) {
    poolc_pool *pool = load("{name: a, maxCount: 1, prefab: plain}");
    poolc_handle first = poolc_acquire(pool).handle;
    poolc_acquired second = poolc_acquire_with(pool, 1, NULL);
    assert_int_equal(second.evicted, first);
    assert_ptr_equal(poolc_get(f.manager, second.handle), second.instance);
    poolc_iter it = poolc_each(pool);
    assert_true(poolc_next(&it));
    assert_ok(poolc_release(f.manager, poolc_iter_handle(&it)));
    assert_false(poolc_next(&it));
}

RUN(CASE(every_inline_call_is_also_exported))

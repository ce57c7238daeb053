import pytest

from tests.svm.languages.python.expressions import Expressions

EXPRESSIONS = Expressions("""
xs[i], xs[j], len(xs)
xs[i:j], xs[i:], xs[:j], xs[::-1]
xs[i:j:2], xs[j::-2], xs[::i]
(xs + [9, 8] + ys)[i]
(xs + [9, 8] + ys)[j:i][::-1]
(ws + [1, None] + ws)[i]
xs * j, [i] * j, j * ts
(xs * j)[i]
i in xs, j not in ts, p in xs, 'a' in ws, t in ws, None in xs
xs.index(j)
xs.index(j, i), ys
ts.index(j, 1, i)
ws.index('a')
xs.count(j), ws.count(''), (xs + [j]).count(1), [i, 'a', j].count(j)
xs == ys, xs != ys[::-1], xs == [j], xs == ts, tuple(xs) == ts
xs < ys, xs >= ys, ts <= (j, i)
ws == ws[::-1], ws < ['a'], (i, s) < (j, t)
xs.append(i); xs.extend(ys); xs += xs; xs
xs.insert(i, 9); xs
xs.pop(), xs.pop(j), xs
xs.remove(j); xs
ws.remove(t); ws
xs[i] = 7; xs[j] = 8; xs[0], xs
ws[j] = 5; ws[i] = 'x'; ws
zs = [1, 2, 3]; zs[j] = i; zs
xs[j:i] = ys; xs
xs[::2] = ys; xs
xs[j:] = (k for k in ts); xs
del xs[i]; xs
del xs[j:i]; xs
del xs[j::-2]; xs
xs.reverse(); xs.append(1); xs *= j; xs
zs = xs.copy(); xs.clear(); xs, zs
xs.sort(); xs
xs.sort(key=abs, reverse=p); xs
ws.sort(reverse=p); ws
zs = [(k % 2, k) for k in xs]; zs.sort(key=lambda pair: pair[:1]); zs
zs = [3.0, float('nan'), i, 1, j]; zs.sort(); zs
zs = [(k // 2 or float('nan'), i) for k in xs]; zs.sort(key=lambda pair: pair[0]); zs
zs = [(str(k // 2), k) for k in xs]; zs.sort(key=lambda pair: pair[0]); zs
list(reversed(xs)), list(reversed(ts)), list(reversed(range(j, i, 2)))
list(range(j, i)), len(range(i, j, -2)), bool(range(i, j))
list(range(0, i, j))
range(j, 9, 2)[i], list(range(i)[j::2])
j in range(-3, i, 2), range(i).count(j), range(i) == range(0, j), range(9, i, -1).index(5)
slice(i, j).indices(3), slice(None, i, -1).indices(j)
(10, 20, 20, 30)[i], ('a', 'b', 'b')[j]
xs + ts
xs['a']
k, *rest = ts; k, rest
zs = [0] * 100; zs[j] = 1; zs.pop(); zs.append(i); zs[5] = 2; zs[-3:], zs[:7]
repr(xs), str(ts), repr([ws, (i,), None, p]), repr(range(i, j))
xs.append(xs); repr(xs)
z = bytearray(b); z.append(i); z += c; z[j] = 65; z
z = bytearray(xs); z[j:i] = b; z.extend(ts); z.reverse(); z
z = bytearray(b); z.insert(i, 1); z.remove(97); z.pop(), z, z == b, z.upper(), z.split(c)
m = memoryview(b)[j:i]; len(m), m.tobytes(), m == c, list(m)
z = bytearray(b); m = memoryview(z); m[j] = 1; m[:2] = c; z
""")


@pytest.mark.parametrize("code", EXPRESSIONS.lines)
def test_agrees_with_cpython(tmp_path_factory, code):
    EXPRESSIONS.assert_agree(tmp_path_factory, code)

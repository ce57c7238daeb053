import pytest

from tests.svm.languages.python.expressions import Expressions

EXPRESSIONS = Expressions(r"""
s[i], s[j:i], s[::-1], s[::j]
b[i], b[j:i], b + c, c * j
(s + 'xy' + t)[i], (t * j)[1:], list(s)
s == t, s != t + t, s + 'a' == 'a' + s, s == s[::-1], b == c, s == b
s < t, s >= t + 'a', b <= c, s > 'a'
t in s, 'a' in s, 'a,' in s + t, t in 'ab, ', c in b, s[0] in 'ab'
n in b
s.isalpha(), s.isdigit(), s.isdecimal(), s.isnumeric(), s.isalnum(), s.isspace(), s.isascii()
t.islower(), t.isupper(), s.istitle(), t.istitle(), t.isidentifier(), s.isprintable()
c.isalpha(), c.isdigit(), c.isspace(), c.islower(), c.isupper(), b.istitle(), c.isalnum()
s.lower()
s.upper(), t.casefold()
s.swapcase(), s.capitalize()
s.title()
b.lower(), b.upper(), b.title(), b.swapcase(), b.capitalize()
t.lower() == 'a', t.upper() == 'SS', 'a' in s.lower(), s.upper().startswith('S'), t.lower() == 'aς'
[k.upper() + k.lower() for k in s], t.upper().isupper()
s.startswith(t), s.endswith(t), s.startswith(('a', ', ')), b.endswith(c)
s.startswith(t, i), s.endswith(t, j, i)
s.find(t), s.rfind(t), s.find(','), s.rfind('a'), (s + ',' + t).find('a,')
s.find(t, i), s.rfind('a', j, i), b.find(97, j)
s.index(t), s.rindex('a')
s.count(t), s.count('a'), s.count('a', j, i), s.count('aa'), b.count(c)
s.strip(), s.lstrip(), s.rstrip('a,'), b.strip()
s.strip(t), (t + ' ' + s).strip()
s.removeprefix(t), s.removesuffix('a'), b.removeprefix(c)
s.split(','), s.rsplit(',', j), s.split(sep='a,')
s.split(t, j)
s.split(), s.rsplit(None, j), s.split(maxsplit=1), b.split()
s.splitlines(), s.splitlines(p), b.splitlines(True)
s.partition(','), s.rpartition('a'), s.partition(t)
s.replace('a', 'b'), s.replace(',', ''), s.replace('a', t, j), s.replace('a', ',').split(',')
s.replace(t, '--', j)
s.ljust(i), s.rjust(i, '*'), t.center(i), s.zfill(i), b.center(i, b'-')
s.center(9, t)
s.expandtabs(j), (s + '\t' + t + '\t').expandtabs()
s.translate({97: 'xy', 44: None, 32: 95}), b.translate(bytes(range(255, -1, -1)), b'a')
t.join(ws), ''.join(ws), '-'.join(s), ''.join(reversed(s)), c.join([b, b])
zs = list(s); zs[j] = t; ''.join(zs)
','.join([s, i])
s.encode()
s.encode('ascii', 'replace'), s.encode('latin-1', 'ignore'), t.encode('ascii')
b.decode()
b.decode('utf-8', 'replace'), b.decode('latin-1'), b.decode('ascii', 'ignore'), str(c, 'ascii')
b.hex(), c.hex(':'), bytes(t, 'utf-8').decode()
bytes(j), bytes(xs), bytes(k + 9 for k in xs)
ord(t)
chr(n)
int(s)
float(s)
s.lower(), s.upper(), s.title()
z = s.replace(',', '').replace('a', 'a,,'); len(z), bool(z), ',' in z, z.isalpha(), z.replace(',', 'xy')[1:]
bool(s.strip()), s.strip() == '', ',' in s.strip(), s.upper().isalpha(), 'ς' in s.lower()
f'{s.strip()}{t}'.isspace()
s.replace('a', ', ').replace(', ', 'a,').rsplit(',,')
int(t), int(t, 16)
int(b)
int(str(n)), int(f'{n:05d}'), str(n) == '10', str(n) == str(i), len(str(n)), ',' in str(n)
f'{n},{i}'.split(','), str(n)[::-1], str(n).startswith('1'), str(n).zfill(4), str(n).count('1')
hex(n), oct(n), bin(i), str(p), repr(i)
repr(s), repr(b), ascii(t), str(c)
f'{n:,} {n:+08d} {n:#x} {n:_b} {i:^5} {i:*<4} {n:012,d} {i: d} {n:#06X} {p:d} {p}'
f'{s:>7}|{t:.1}|{t!r:^6}|{n:c}'
f'{t:>{i}}'
f'{s:d}'
'%s %5d %-4s| %05d %%' % (s, i, t, i)
'%x %#o %+.3d %r %.1s' % (i, i, i, t, t)
'%c %*d' % (n, j, i)
'%(k)s %(z)3d' % {'k': s, 'z': i}, '%s' % xs, b'%s %d' % (b, n)
'%d' % s
'%s %s' % ts
'{} {:>3} {z!r} {{}}'.format(s, i, z=t), '{0[0]} {1:{2}}'.format(xs, t, 4)
s + i
[int(k) for k in t], [int(k, 36) for k in s if k.isalnum() and k not in 'ßİΣσǆ²é']
int(s, 0)
int(s, 16)
bytes.fromhex(s), bytearray.fromhex('0a ' + t)
z = (',,,,a,,,,' + s).split(','); len(z), z[-1], z[i], z
z = ('a b c d e f g h' + s).split(); len(z), z[-1], z[-2], ' '.join(z), z
n.to_bytes(j, 'little', signed=p), int.from_bytes(b, 'big', signed=p), int.from_bytes(xs, 'little')
(i * 20).to_bytes(2, signed=True), int.from_bytes(c, 'little', signed=True)
z = io.StringIO(); z.write(s); print(i, file=z); z.seek(1); z.write(t); z.tell(), z.read(j), z.getvalue()
z = io.StringIO(s); z.readline(j), list(z), z.truncate(2), z.seek(i), z.write('x'), z.getvalue()
z = io.BytesIO(b); z.read(1), z.seek(j, 1), z.readlines(2), z.writelines([c]), z.getvalue(), z.closed
z = io.BytesIO(); z.__enter__().__exit__(None, None, None); z.write(b)
os.path.normpath(s.replace(',', '/').replace(' ', '..')), os.path.join(t, s), os.path.splitext(t)
json.loads(json.dumps({'k': [i, p, None, 1.5], 'z': 'a' * (j > 0)}, sort_keys=True))
json.dumps(s), json.dumps([t], ensure_ascii=False)
json.loads(t)
z = re.compile('a+').search; z(s) is None
s.split(i)
s.startswith(b)
re.fullmatch(r'[a-b]+(?:,[a-b]*)*', s) is None, bool(re.match(r'\s*\d', s)), bool(re.search(r'a,?$', s))
bool(re.search(r'^\w+\Z', s)), bool(re.match(r'(?i)[a-zσ]{2,3}', s)), bool(re.search(rb'\W\w', b))
m = re.search(r'\d+|a', s); m and (m.span(), m.group())
m = re.match(r'(?P<k>\w*?)(,| )?(\w+)', s); m and (m.groups(), m.groupdict(), m.lastindex, m['k'], m.end(2))
m = re.search(r'\b(\w)\1|(?<=,)(?!b).|\B $', s); m and (m.span(), m.groups('-'))
m = re.compile(r'(?m)^.$|b').search(s, j); m and m.span()
re.findall(r'\w*', s), re.findall(r'(a)(b)?', s), [m.start() for m in re.finditer(' ', s)]
re.split(r'[, ]+', s), re.split(r'(,)', s, maxsplit=1)
re.sub(r'\s+', '_', s), re.sub(r'(a)|b*', r'<\1\g<0>\n>', s), re.subn(',', 'x', s)
re.sub(r'\d', lambda m: m[0] * 2, s, count=2)
re.match('a', b)
""")

NUMBERS = [
    "",
    " -1_0\n",
    "+٣9",
    "²",
    *("０x1b", "-0b_1", "0o8", "0_0", "01", "0x"),
    "1__0",
    "_1",
    "1_",
    "- 1",
    "\x1c1",
    "\u20031",
    "1e3",
    ".5",
    "1._5",
    "-iNf",
    ".",
]


@pytest.mark.parametrize("code", EXPRESSIONS.lines)
def test_agrees_with_cpython(tmp_path_factory, code):
    EXPRESSIONS.assert_agree(tmp_path_factory, code)


@pytest.mark.parametrize("code", ["int(s)", "int(s, 0)", "int(s, 16)", "float(s)"])
def test_number_syntax(tmp_path_factory, code):
    EXPRESSIONS.assert_agree(tmp_path_factory, code, examples=[[text] for text in NUMBERS])


def test_sigma_and_expansions(tmp_path_factory):
    examples = [["aΣ"], ["aΣ'b"], ["a'Σ ß"], ["Σİ"], ["ǆΣ\u0345"], ["ﬃ"]]
    EXPRESSIONS.assert_agree(tmp_path_factory, "s.lower(), s.upper(), s.title()", examples=examples)

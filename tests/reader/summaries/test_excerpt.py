from hypothesis import given
from hypothesis import strategies as st

from signaldesk.core.markup import render
from signaldesk.reader.summaries.excerpt import GAP, excerpt


def test_the_opening_headings_and_conclusion_survive():
    filler = "".join(f"<p>这是第{n}段用来占位置的文字，没有别的内容。</p>" for n in range(150))
    sections = "".join(f"<h2><a href='/x'>第{n}节</a></h2><p>第{n}节的首句。</p>{filler}" for n in range(8))
    body = render(
        f"<p>开场白。</p>{sections}<h2>结论</h2><p>最终的判断。</p><h2>参考资料</h2>{filler}<p>最后一行。</p>"
    )
    cut = excerpt(body.text, body.markdown, 6000)
    assert 5500 < len(cut) <= 6000
    assert cut.startswith("开场白。") and cut.endswith("最后一行。") and GAP in cut
    assert all(f"# 第{n}节\n第{n}节的首句。" in cut for n in range(8))
    assert "最终的判断。" in cut


@given(
    st.lists(
        st.tuples(st.sampled_from(["字", "word ", "句。", "End. ", "\n", "H\n"]), st.integers(1, 400)), max_size=12
    ),
    st.integers(500, 3000),
)
def test_any_text_fits_and_a_short_one_is_untouched(parts, budget):
    text = "A" + "".join(part * count for part, count in parts)
    cut = excerpt(text, "# H", budget)
    assert 0 < len(cut) <= budget
    assert cut == text or len(text) > budget

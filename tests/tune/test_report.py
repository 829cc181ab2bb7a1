"""The HTML page."""
import html.parser
import re
import unittest

from recording import TuneTest, acquires, releases, rows


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def heights(self, style):
        """For each line of this class, the distinct heights of its points, from the bottom up."""
        return [sorted({float(point.split(",")[1]) for point in attributes["points"].split()},
                       reverse=True)
                for _, attributes in self.tags if attributes.get("class") == style]


class Report(TuneTest):
    def report(self, pools, *arguments):
        self.tune(pools, "--report", "out.html", *arguments)
        return Page(self.read("out.html").decode())

    def test_it_is_self_contained_and_names_stay_text(self):
        name = "<script>alert('&amp;\")</script> 총알"
        pools = {name: {"maxCount": 2}, "<img src=x>": {"maxCount": 2}}
        self.play(pools, acquires(name, 5), flags=0)
        page = self.report(pools)
        self.assertEqual(page.texts.count(name), 2)
        self.assertFalse({tag for tag, _ in page.tags} & {"script", "img", "link", "iframe"})
        self.assertEqual([value for _, attributes in page.tags for key, value in attributes.items()
                          if key in ("href", "src")], ["#pool0"])
        self.assertIn("recorded calls", page.texts)

    def test_a_spike_of_one_frame_in_an_hour_reaches_its_full_height(self):
        pools = {"a": {"maxCount": 10}}
        half_an_hour = [("advance", 0, 1 / 6)] * 10800
        self.play(pools, acquires("a", 4) + half_an_hour + acquires("a", 36)
                  + [("advance", 0, 1 / 60)] + releases(range(4, 40)) + half_an_hour)
        page = self.report(pools, "--trace", "a.trace")
        (zero, usual, spike), = page.heights("area")
        self.assertAlmostEqual((zero - spike) / (zero - usual), 10, delta=0.1)
        for text in ["game time, minutes", "instances wanted", "maxCount 10", "suggested 50",
                     "60 lost at 10", "0 lost at 40"]:
            self.assertIn(text, page.texts)

    def test_with_several_traces_it_gives_the_peak_of_each(self):
        pools = {"a": {"maxCount": 10}}
        self.play(pools, acquires("a", 4))
        self.play(pools, acquires("a", 7), trace="<b>.trace")
        self.assertIn("Its peak was 4 in a.trace, 7 in <b>.trace.",
                      "".join(self.report(pools, "<b>.trace").texts))
        self.assertNotIn("Its peak was", "".join(self.report(pools).texts))

    def test_with_500_pools_the_urgent_ones_come_first(self):
        pools = {f"pool {i}": {"maxCount": 3 if i == 400 else [7, 9000, "unlimited"][i % 3]}
                 for i in range(500)}
        self.play(pools, [call for name in pools for call in acquires(name, 5)]
                  + [("advance", 0, 1)] + releases(range(2500)))
        page = self.report(pools)
        self.assertEqual(next(text for text in page.texts if text in pools), "pool 400")
        self.assertEqual(len(page.heights("curve")), 500)
        self.assertLess(len(self.read("out.html")), 3 << 20)

    def test_it_shows_bytes_and_capped_groups(self):
        pools = {"a": {"maxCount": "unlimited", "prefab": "1024", "groups": ["<g>", "free"]},
                 "b": {"maxCount": 50, "prefab": "512", "groups": "<g>"}, "@<g>": {"maxCount": 9}}
        self.play(pools, acquires("a", 4) + acquires("b", 8) + releases(range(12)))
        page = self.report(pools)
        self.assertEqual((page.texts.count("<g>"), page.texts.count("free")), (2, 0))
        total = page.texts.index("total")
        self.assertIn(page.texts[total:total + 3], rows(self.tune(pools).stdout))
        for text in ["maxCount 9", "suggested 15", "3 lost at 9", "0 lost at 12"]:
            self.assertIn(text, page.texts)

    def test_it_explains_itself(self):
        pools = {"a": {"maxCount": 9, "groups": "<g>"}, "@<g>": {"maxCount": 6},
                 "tiny": {"maxCount": 19, "prefab": "8"}, "vast": {"maxCount": 99, "prefab": "999"}}
        self.play(pools, acquires("a", 8) + acquires("tiny", 1) + acquires("vast", 1)
                  + releases(range(10)))
        self.write("<low>.yaml", "profiles: {'<low>': {}}")
        page = self.report(pools, "<low>.yaml", "--profile", "<low>")
        for text in ["given.yaml", "<low>.yaml", "<low>", "a.trace", "loses to its group <g>",
                     "25.0%", "the limit in the pool files", "the suggested size"]:
            self.assertIn(text, page.texts)
        tags = [tag for tag, _ in page.tags]
        self.assertEqual(tags.count("figcaption"), tags.count("svg"))
        tones = re.findall(r"<bdi>(tiny|vast)</bdi> <span class=.tag (\w*)",
                           self.read("out.html").decode())
        self.assertEqual(dict(tones), {"tiny": "", "vast": "doubt"})

    def test_it_never_overwrites_a_trace(self):
        self.play({}, [])
        before = self.read("a.trace")
        self.tune({}, "--report", "./a.trace", code=2)
        self.assertEqual(self.read("a.trace"), before)


unittest.main()

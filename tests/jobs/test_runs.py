from jobs.attempts import claim
from jobs.charts import BOTTOM, LEFT, MOST_POINTS, RIGHT, TOP, chart


def test_page_and_api_follow_a_run_from_queue_to_result(console, api, queued):
    run = queued()
    assert b"No worker serves the <strong>default" in console.get(run.get_absolute_url()).content
    attempt = claim(run.pk)
    attempt.log(10, held_out_loss=0.5)
    attempt.progress(0.25, "Fitting <b>")
    page = console.get(run.get_absolute_url()).text
    assert all(text in page for text in ("data-live", "Held out loss", "Fitting &lt;b&gt;", "25%"))
    curves = api.get(f"/api/runs/{run.pk}/curves/").json()
    assert curves == [{"name": "held_out_loss", "points": [[10, 0.5]]}]
    attempt.finish({"summary": "It worked.", "accuracy": 0.812345})
    page = console.get(run.get_absolute_url()).text
    assert "It worked." in page and "0.8123" in page and "data-live" not in page


def test_the_page_counts_a_long_list_and_the_api_gives_it_whole(console, api, queued):
    run = queued()
    skipped = [{"path": f"video-{n}.mp4", "reason": "is empty"} for n in range(1200)]
    claim(run.pk).finish({"skipped": skipped, "seeds": list(range(300))})
    page = console.get(run.get_absolute_url()).text
    assert "<dd>1,200</dd>" in page and "video-" not in page
    assert "<dd>0; 1; 2; 3; 4; and 295 more</dd>" in page
    assert api.get(f"/api/runs/{run.pk}/").json()["result"]["skipped"] == skipped


def test_a_run_is_cancelled_and_retried_by_page_and_by_api(console, api, queued):
    pk = queued().pk
    console.post(f"/runs/{pk}/cancel/")
    assert api.get("/api/runs/?state=cancelled").json()["count"] == 1
    assert api.post(f"/api/runs/{pk}/retry/").json()["state"] == "queued"
    assert api.post(f"/api/runs/{pk}/cancel/").json()["state"] == "cancelled"
    console.post(f"/runs/{pk}/retry/")
    assert api.get(f"/api/runs/{pk}/").json()["state"] == "queued"


def test_a_chart_of_any_curve_stays_small_and_inside_its_frame():
    for points in ([(0, 0.0)], [(5, 1e30), (9, 1e30)], [(n, -n * n) for n in range(10_001)]):
        line = chart("loss", points).line
        assert len(line) <= MOST_POINTS
        assert all(LEFT <= x <= RIGHT and TOP <= y <= BOTTOM for x, y in line)

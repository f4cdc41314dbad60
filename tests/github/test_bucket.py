import json
import re

import pytest
import requests

from mac_artifact_check._clients.s3 import client
from mac_artifact_check._errors import DeliveryError
from mac_artifact_check._publish.bucket import link_to
from mac_artifact_check._publish.deliver import deliver
from tests.github.samples import FILES, report


@pytest.fixture(autouse=True)
def _pull(github):
    github.add_pull(7, "aaa")


def links(github):
    return dict(re.findall(r"\[(\w+) report\]\((\S+?)\)", github.comments[0]["body"]))


def test_the_comment_links_to_both_copies(github, bucket):
    deliver(report(errors=1), pr=7, s3="s3://reports/ci runs/")
    page, data = (requests.get(links(github)[kind], timeout=10) for kind in ("HTML", "JSON"))
    assert page.headers["content-type"].startswith("text/html")
    assert "cannot find its library" in page.text
    assert json.loads(data.text)["verdict"] == "fail"


def test_another_report_overwrites_nothing(bucket):
    for errors in (0, 1):
        deliver(report(errors=errors), s3="s3://reports")
    assert bucket.list_objects_v2(Bucket="reports")["KeyCount"] == 4


def test_a_session_token_stays_out_of_the_comment(github, bucket, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "sessionsecret")
    deliver(report(), pr=7, s3="s3://reports/x")
    assert "sessionsecret" not in github.comments[0]["body"]
    assert links(github)["HTML"].endswith("/report.html")


def test_a_failed_upload_costs_the_publication_but_not_the_comment(github, bucket):
    draft = github.add_release("v1", FILES, draft=True)
    with pytest.raises(DeliveryError, match=r"NoSuchBucket.*stays a draft"):
        deliver(report(), pr=7, s3="s3://absent/x", release="v1", publish_draft=True)
    assert len(github.comments) == 1
    assert draft["draft"]


def test_a_destination_must_be_in_s3():
    with pytest.raises(DeliveryError, match="s3://bucket/prefix"):
        deliver(report(), s3="reports/x")


def test_links_are_signed_for_the_buckets_own_region(bucket):
    bucket.create_bucket(
        Bucket="far", CreateBucketConfiguration={"LocationConstraint": "eu-north-1"}
    )
    [link, _] = deliver(report(), s3="s3://far").links
    assert "%2Feu-north-1%2Fs3%2F" in link.signed
    assert link.unsigned == link.signed.partition("?")[0]


def test_on_aws_links_name_the_regions_host_and_the_summary_gets_no_key_id(monkeypatch):
    monkeypatch.delenv("AWS_ENDPOINT_URL", raising=False)  # signing sends no request
    link = link_to(client("eu-north-1"), "far", "a/report.html", "HTML report")
    assert link.signed.startswith("https://far.s3.eu-north-1.amazonaws.com/a/report.html?")
    assert link.unsigned.endswith("/s3/object/far?region=eu-north-1&prefix=a%2Freport.html")

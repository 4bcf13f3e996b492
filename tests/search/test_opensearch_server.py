import datetime
import ipaddress
import json
import logging
import ssl
import traceback
from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from support.indexes import found, page, write

from scrapy_htmlplain.search import (
    IndexConfig,
    IndexingError,
    Outcome,
    Page,
    Unavailable,
    open_index,
)
from scrapy_htmlplain.search.writer import BatchWriter

PASSWORD = "s3cr/t@wörd#1"
FLAWS = [{"timed_out": True}, {"_shards": {"total": 2, "successful": 1, "failed": 1}}]


def pages(count):
    chunk = {"text": "some text", "headings": [], "url": None}
    return [Page.at(f"https://example.com/{n}", None, [chunk]) for n in range(count)]


def deliver(location, batch):
    writer = BatchWriter(IndexConfig(location))
    for each in batch:
        writer.add(each)
    writer.close()
    return writer


def stored(location):
    with open_index(location) as index:
        return sorted(index.urls())


@pytest.fixture
def certificate(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    address = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    path = tmp_path / "server.pem"
    path.write_bytes(signed.public_bytes(pem) + private)
    return path


def test_tls_is_verified_unless_turned_off(gateway, certificate):
    gateway.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    gateway.tls.load_cert_chain(certificate)
    config = IndexConfig.load(gateway.start().url)
    with pytest.raises(IndexingError, match=r"CERTIFICATE_VERIFY_FAILED.*INDEX_CA_CERTS"):
        config.open(create=True)
    with replace(config, ca_certs=str(certificate)).open(create=True) as index:
        assert index.write(pages(1)) == [Outcome.WRITTEN]
    with pytest.warns(Warning), replace(config, verify_certs=False).open() as index:
        assert len(index.search("text")) == 1


def test_credentials_work_and_reach_no_log(gateway, caplog, monkeypatch, tmp_path):
    caplog.set_level(logging.DEBUG)
    gateway.credentials = f"admin:{PASSWORD}"
    url = gateway.start().url
    in_url = url.replace("//", f"//admin:{PASSWORD}@")
    assert deliver(in_url, pages(1)).counts["written"] == 1

    with pytest.raises(IndexingError, match=r"refused access \(HTTP 401\)") as refusal:
        open_index(in_url.replace("admin", "other"))

    monkeypatch.setenv("HTMLPLAIN_INDEX_USER", "admin")
    monkeypatch.setenv("HTMLPLAIN_INDEX_PASSWORD", PASSWORD)
    assert stored(url) == ["https://example.com/0"]

    gateway.on_bulk = lambda body, forward: (403, json.dumps({"error": PASSWORD}).encode())
    replay = deliver(in_url, pages(2)).replay.path
    shown = [caplog.text, *traceback.format_exception(refusal.value), str(replay)]
    assert "s3cr" not in "".join([*shown, replay.read_text(), repr(IndexConfig.load(in_url))])


def test_an_index_of_another_program_or_version_is_refused(opensearch, http):
    with pytest.raises(IndexingError, match="no such index"):
        open_index(opensearch)
    http(opensearch, "PUT")
    with pytest.raises(IndexingError, match="not an htmlplain index"):
        open_index(opensearch, create=True)
    http(f"{opensearch}/_mapping", "PUT", '{"_meta": {"htmlplain_schema": 3}}')
    with pytest.raises(IndexingError, match="schema version 3: upgrade"):
        open_index(opensearch, create=True)


def test_429s_are_retried_for_the_request_and_for_single_items(gateway, opensearch):
    sizes = []

    def busy(body, forward):
        lines = body.splitlines(keepends=True)
        sizes.append(len(lines) // 2)
        if len(sizes) == 1:
            return 429, b'{"error": "too many requests"}'
        if len(sizes) == 3:
            return forward(body)
        reply = json.loads(forward(b"".join(lines[2:]))[1])
        rejected = {"status": 429, "error": {"type": "rejected_execution_exception"}}
        reply["items"].insert(0, {"index": rejected})
        return 200, json.dumps(reply).encode()

    gateway.on_bulk = busy
    writer = deliver(gateway.start().url, pages(3))
    assert sizes == [3, 3, 1]
    assert (writer.counts["written"], writer.counts["failed"]) == (3, 0)
    assert len(stored(opensearch)) == 3


def test_a_page_that_the_server_rejects_is_saved_and_the_rest_go_in(opensearch, http):
    open_index(opensearch, create=True).close()
    http(f"{opensearch}/_settings", "PUT", '{"index.mapping.nested_objects.limit": 2}')
    batch = pages(3)
    batch[1].chunks *= 3
    writer = deliver(opensearch, batch)
    assert stored(opensearch) == [batch[0].url, batch[2].url]
    assert list(writer.replay.pages()) == [batch[1]]
    assert "nested documents" in writer.replay.path.read_text()


def test_a_request_that_is_too_large_is_split(gateway, opensearch):
    gateway.on_bulk = lambda body, forward: (413, b"") if len(body) > 600 else forward(body)
    assert deliver(gateway.start().url, pages(7)).counts["written"] == 7
    assert len(stored(opensearch)) == 7


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize("step", [b'"aggs"', b'"track_total_hits":true', b'"inner_hits"'])
def test_a_partial_reply_to_any_step_of_a_search_is_an_error(gateway, opensearch, flaw, step):
    def partial(path, body, forward):
        status, whole = forward(body)
        if step not in body:
            return status, whole
        reply = json.loads(whole)
        reply.get("responses", [reply])[-1].update(flaw)
        return status, json.dumps(reply).encode()

    deliver(opensearch, pages(1))
    gateway.on_other = partial
    with open_index(gateway.start().url) as index, pytest.raises(Unavailable, match="only in part"):
        index.search("text")


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_partial_list_of_urls_is_an_error(gateway, opensearch, flaw):
    def partial(path, body, forward):
        status, whole = forward(body)
        return status, json.dumps(json.loads(whole) | flaw).encode() if "scroll" in path else whole

    deliver(opensearch, pages(1))
    gateway.on_other = partial
    with pytest.raises(Unavailable, match="only in part"):
        stored(gateway.start().url)


def test_pages_that_a_bulk_reply_leaves_out_are_not_taken_as_written(gateway):
    def short(body, forward):
        reply = json.loads(forward(body)[1])
        return 200, json.dumps({"items": reply["items"][1:]}).encode()

    gateway.on_bulk = short
    with open_index(gateway.start().url, create=True) as index:
        assert [type(result) for result in index.write(pages(2))] == [Unavailable] * 2


@pytest.mark.parametrize("block", ["write", "read", "metadata"])
def test_a_blocked_index_is_called_blocked(opensearch, http, block):
    write(opensearch, page("a", "seal"))
    http(f"{opensearch}/_settings", "PUT", json.dumps({f"index.blocks.{block}": True}))
    try:
        with pytest.raises(IndexingError, match=r"is blocked on the server: .*FORBIDDEN") as raised:
            raise write(opensearch, page("b", "otter"))[0]
        assert not isinstance(raised.value, Unavailable)
        if block != "write":
            with pytest.raises(IndexingError, match="is blocked on the server"):
                found(opensearch, "seal")
    finally:
        http(f"{opensearch}/_settings", "PUT", json.dumps({f"index.blocks.{block}": False}))


def test_an_alias_of_two_indexes_is_searched_but_not_written(opensearch, http):
    pages = [page(name, "seal", title=f"Seal {name}") for name in "ab"]
    for name, each in zip("ab", pages, strict=True):
        write(f"{opensearch}-{name}", each)
        http(f"{opensearch}-{name}/_alias/{opensearch.rpartition('/')[2]}", "PUT")
    assert found(opensearch, "seal b") == ["b", "a#s0"]
    with open_index(opensearch) as index:
        assert index.stored([pages[1].id]) == pages[1:]
    with pytest.raises(IndexingError, match=r"stands for 2 indexes \(.*-a, .*-b\)"):
        write(opensearch)

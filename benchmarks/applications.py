"""Crawls real web applications on loopback, and counts their articles, other rows and requests.

    apt-get install mediawiki wordpress wordpress-theme-twentytwenty{one,three} dokuwiki \\
        mariadb-server php-cli php-sqlite3 php-mysql
    python benchmarks/applications.py

Each is set up in a temporary folder with generated articles. PHP is not let out to the network.
"""

import argparse
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

PHP = [
    *("php", "-d", "allow_url_fopen=0", "-d", "opcache.enable_cli=1", "-d"),
    "disable_functions=fsockopen,pfsockopen,stream_socket_client,curl_exec,curl_multi_exec,mail",
]
PASSWORD = "only-for-this-benchmark"
THINGS = ["ferry", "pier", "buoy", "tide", "anchor", "beacon", "cargo", "pilot", "crane", "quay"]
KINDS = ["old", "northern", "narrow", "busy", "quiet", "tall", "rusty", "new", "tidal", "small"]
VERBS = ["guards", "passes", "follows", "marks", "serves", "shelters", "crosses"]
LOOK_ALIKES = ["Logging out", "Print shop", "History of the harbour"]
FILL_WORDPRESS = """<?php
define('WP_INSTALLING', true);
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
[, $theme, $permalinks, $password] = $argv;
wp_install('Harbour', 'admin', 'admin@example.com', true, '', $password);
switch_theme($theme);
foreach ([1, 2] as $sample) wp_delete_post($sample, true);
$wp_rewrite->set_permalink_structure($permalinks);
$categories = array_map('wp_create_category', ['Boats', 'Places', 'News']);
foreach (array_values(json_decode(file_get_contents('articles.json'), true)) as $n => $post) {
    $id = wp_insert_post([
        'post_title' => $post[0], 'post_content' => '<p>' . implode('</p><p>', $post[1]),
        'post_status' => 'publish', 'post_author' => 1, 'post_category' => [$categories[$n % 3]],
        'post_date' => sprintf('2025-%02d-%02d 10:00:00', $n % 12 + 1, $n % 28 + 1),
        'tags_input' => ['tag' . $n % 7, 'topic' . $n % 4],
    ]);
    for ($reply = 0; $reply < $n % 4; $reply++) wp_insert_comment([
        'comment_post_ID' => $id, 'comment_author' => "Reader $reply",
        'comment_content' => "Thank you for note $n.",
    ]);
}
delete_option('rewrite_rules');
"""


def make_articles(count):
    """Each article's title and paragraphs."""
    pick = random.Random(1)

    def sentence():
        kind, verb, year = pick.choice(KINDS), pick.choice(VERBS), pick.randint(1850, 2020)
        return f"The {kind} {pick.choice(THINGS)} {verb} the {pick.choice(THINGS)} since {year}."

    names = pick.sample([f"{kind.title()} {thing}" for kind in KINDS for thing in THINGS], count)
    return [
        (title, [" ".join(sentence() for _ in range(6)) for _ in range(pick.randint(1, 5))])
        for title in [*LOOK_ALIKES, *names][:count]
    ]


def wiki_pages(articles, home):
    """The home page links to a third of the articles, and each article to the next."""
    titles = [title for title, _ in articles]
    yield home, "Welcome to the harbour's wiki.\n\n" + " ".join(f"[[{t}]]" for t in titles[::3])
    for n, (title, paragraphs) in enumerate(articles):
        parts = "\n\n".join(f"== Part {m} ==\n{text}" for m, text in enumerate(paragraphs))
        yield title, f"{parts}\n\nSee [[{titles[(n + 1) % len(titles)]}]], [[Unwritten {n % 4}]]."


def mediawiki(folder, origin, articles, _):
    program = Path("/usr/share/mediawiki")
    os.environ["MW_CONFIG_FILE"] = str(folder / "LocalSettings.php")
    places = ["--dbpath", folder / "data", "--confpath", folder, "--server", origin]
    options = [*places, "--dbtype", "sqlite", "--scriptpath", "", "--pass", PASSWORD]
    run([*PHP, program / "maintenance/install.php", *options, "Harbour", "Admin"])
    for edit in ("", "\n\nUpdated last spring."):  # so that each page has a history
        for title, text in wiki_pages(articles, "Main Page"):
            (folder / f"{title}.txt").write_text(f"{text}{edit}\n[[Category:Harbour]]")
        for title, _ in articles[::5]:
            (folder / f"The {title}.txt").write_text(f"#REDIRECT [[{title}]]")
        with (folder / "Main Page.txt").open("a") as home:
            home.writelines(f"\n[[The {title}]]" for title, _ in articles[::5])
        importer = program / "maintenance/importTextFiles.php"
        run([*PHP, importer, "--overwrite", "--rc", *folder.glob("*.txt")])
    return program


def dokuwiki(folder, origin, articles, _):
    site = shutil.copytree("/usr/share/dokuwiki", folder / "site", ignore_dangling_symlinks=True)
    data = shutil.copytree("/var/lib/dokuwiki/data", folder / "data")
    conf = shutil.copytree("/etc/dokuwiki", folder / "conf")
    (site / "inc/preload.php").write_text(f"<?php define('DOKU_CONF', '{conf}/');")
    settings = f"$conf['savedir'] = '{data}'; $conf['indexdelay'] = 0; $conf['useheading'] = 1;"
    (conf / "local.php").write_text(f"<?php {settings} $conf['updatecheck'] = 0;")
    for title, text in wiki_pages(articles, "start"):
        name = title.lower().replace(" ", "_")
        (data / f"pages/{name}.txt").write_text(f"====== {title} ======\n{text}")
    return site


def wordpress(theme, permalinks, folder, origin, articles, processes):
    data, plug = folder / "db", folder / "db.sock"
    database = ["--no-defaults", f"--datadir={data}", f"--user={os.environ.get('USER', 'root')}"]
    run(["mariadb-install-db", *database])
    server = ["mariadbd", *database, f"--socket={plug}", "--skip-networking", "--skip-grant-tables"]
    processes.enter_context(running(server, plug.exists))
    site = shutil.copytree("/usr/share/wordpress", folder / "site", ignore_dangling_symlinks=True)
    constants = {
        "DB_NAME": "test",
        "DB_USER": "root",
        "DB_PASSWORD": "",
        "DB_HOST": f"localhost:{plug}",
        "WP_HOME": origin,
        "WP_SITEURL": origin,
        "WP_HTTP_BLOCK_EXTERNAL": "1",
        "DISABLE_WP_CRON": "1",
    }
    lines = "".join(f"define('{name}', '{value}');" for name, value in constants.items())
    start = "$table_prefix = 'wp_'; require __DIR__ . '/wp-settings.php';"
    (site / "wp-config.php").write_text(f"<?php {lines} {start}")
    (site / "wp-content/mu-plugins").mkdir(exist_ok=True)
    (site / "wp-content/mu-plugins/offline.php").write_text(
        "<?php add_filter('pre_http_request', fn() => new WP_Error('offline'));"
        "add_filter('pre_wp_mail', '__return_true');"
    )
    (site / "articles.json").write_text(json.dumps(articles))
    (site / "fill.php").write_text(FILL_WORDPRESS)
    run([*PHP, "fill.php", theme, permalinks, PASSWORD], cwd=site)
    return site


APPLICATIONS = {
    "mediawiki": mediawiki,
    "wordpress": partial(wordpress, "twentytwentythree", ""),
    "wordpress-classic": partial(wordpress, "twentytwentyone", "/%year%/%monthnum%/%postname%/"),
    "dokuwiki": dokuwiki,
}


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done


@contextmanager
def running(command, is_ready, log=subprocess.DEVNULL):
    with subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            while not is_ready():
                assert process.poll() is None, command
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


def measure(name, articles, shows_summary):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    with TemporaryDirectory() as folder, ExitStack() as processes:
        site = APPLICATIONS[name](Path(folder), f"http://{address}", articles, processes)
        log = Path(folder, "requests.log")
        server = [*PHP, "-S", address, "-t", site]
        output = processes.enter_context(log.open("w"))
        processes.enter_context(running(server, lambda: "started" in log.read_text(), output))
        command = [Path(sys.executable).with_name("htmlplain"), "crawl", f"http://{address}/"]
        crawl = run([*command, "--fields", "url,title", "--max-pages", "400"])
        requests = log.read_text().count("]: GET ")
    rows, titles = list(map(json.loads, crawl.stdout.splitlines())), dict(articles).keys()
    found = len(titles & {row["title"] for row in rows})
    others = f"{len(rows) - found} ({1 - found / len(rows):.0%})"
    print(f"| {name} | {found} of {len(titles)} | {others} | {requests / len(titles):.1f} |")
    if shows_summary:
        print(crawl.stderr, *(row["url"] for row in rows if row["title"] not in titles), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", help=f"of: {', '.join(APPLICATIONS)}")
    parser.add_argument("--articles", type=int, default=25)
    parser.add_argument("--verbose", action="store_true", help="show summaries and other rows")
    arguments = parser.parse_args()
    print("| Application | Articles | Other rows | Requests an article |\n|---|--:|--:|--:|")
    for name in arguments.names or APPLICATIONS:
        measure(name, make_articles(arguments.articles), arguments.verbose)

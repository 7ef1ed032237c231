"""Perl fixtures on Moose, Moo, Type::Tiny, Class::Accessor, DBIx::Class and Mojolicious."""

import os

import pytest
from support.perl import DUMP, package, query, results
from support.slim import Raises, hash_table, message


@pytest.fixture
def serve(bridge, folder):
    """Serves a class Cart with that body and no `new` of ours, and makes `p` of it."""

    def start(body):
        server = bridge("--perl", folder({"Cart.pm": package("Cart", body, new="")}))
        assert server.make("p", "Cart") == "OK"
        return server

    return start


@pytest.mark.parametrize(
    "declaration",
    [
        "use Moose; has unit_price => ( is => 'rw' );",
        "use Moose; has unit_price => ( is => 'rw' ); after unit_price => sub { };",
        "use Moo; has unit_price => ( is => 'rw' );",
        "use Moo; has unit_price => ( is => 'rw', lazy => 1, default => 0 );",
        "use parent 'Class::Accessor'; Cart->mk_accessors('unit_price');",
        "use parent 'Class::Accessor::Fast'; Cart->mk_accessors('unit_price');",
        "use Mojo::Base -base, -signatures; has 'unit_price';",
    ],
)
def test_a_column_sets_an_accessor(serve, declaration):
    server = serve(declaration)
    calls = [["setUnitPrice", "3"], "unitPrice", ["setUNITPRICE", "4"], "UNITPRICE"]
    assert results(server, "p", *calls)[1::2] == ["3", "4"]


@pytest.mark.parametrize("system", ["Moose", "Moo"])
def test_a_read_only_attribute_is_no_input(serve, system):
    server = serve(f"use {system}; has total => ( is => 'ro' );")
    assert server.call("p", "setTotal", "3") == Raises("total of Cart is read-only", "'rw'")


# A type, a cell, what the attribute then holds, and the cell that shows it.
TYPED = [
    ("Bool", "false", "0", "false"),
    ("Bool", "Yes", "1", "true"),
    ("Bool", "0", "0", "false"),
    ("Bool", "1", "1", "true"),
    ("Int", " +12", "12", "12"),
    ("Num", "1.50", "'1.50'", "1.50"),
    ("Num", "0.0000001", None, "0.0000001"),
    ("Str", "007", "'007'", "007"),
    ("Maybe[Int]", "", "undef", "null"),
    ("Maybe[Bool]", "no", "0", "false"),
    ("Maybe[Bool]", "null", "undef", "null"),
    ("Int|Undef", "", "undef", "null"),
    ("Int|Str", "tea", "'tea'", "tea"),
    ("ArrayRef", "a", "('a')", "[a]"),
    ("ArrayRef[Str]", "[a, b]", "('a' 'b')", "[a, b]"),
    ("ArrayRef[Str]", "", "()", "[]"),
    ("ArrayRef[Bool]", "yes, no", "(1 0)", "[true, false]"),
    ("HashRef[Bool]", hash_table(a="no"), "{a=0}", hash_table(a="false")),
]


@pytest.mark.parametrize(
    ("header", "quote"),
    [
        ("use Moose;", "'"),
        ("use Moose; use Types::Standard -types;", ""),
        ("use Moo; use Types::Standard -types;", ""),
    ],
    ids=["Moose", "Moose and Type::Tiny", "Moo and Type::Tiny"],
)
def test_an_attributes_type_converts_cells_and_results(serve, header, quote):
    attributes = "".join(
        f"has a{n} => ( is => 'rw', isa => {quote}{row[0]}{quote} );" for n, row in enumerate(TYPED)
    )
    server = serve(header + attributes + DUMP + "sub held ($self, $n) { dumped( $self->{$n} ) }")
    for n, (isa, cell, held, shown) in enumerate(TYPED):
        got = results(server, "p", [f"setA{n}", cell], ["held", f"a{n}"], f"a{n}")[1:]
        assert got == [held or got[0], shown], isa
    assert results(server, "p", ["setA0", "maybe"], ["setA4", "1,000"]) == [
        Raises("maybe"),
        Raises("1,000"),
    ]


MOOSE = """
    package Named { use Moose::Role; has member => ( is => 'rw', isa => 'Bool' ); }
    use Moose;
    use Moose::Util::TypeConstraints;
    with 'Named';
    subtype 'Positive', as 'Int', where { $_ > 0 };
    subtype 'Grams', as 'Int';
    coerce 'Grams', from 'Str', via { /(\\d+) kg/ && 1000 * $1 };
    has count  => ( is => 'rw', isa => 'Positive' );
    has weight => ( is => 'rw', isa => 'Grams', coerce => 1 );
    has size   => ( is => 'rw', isa => enum( [qw(small extra_large)] ) );
    has gift   => ( reader => 'get_gift', writer => 'set_gift', isa => 'Bool' );
    has coupon => ( is => 'rw', predicate => 'has_coupon' );
    has items  => (
        is => 'ro', isa => 'ArrayRef[Str]', default => sub { [] }, traits => ['Array'],
        handles => { add => 'push', contents => 'elements', is_empty => 'is_empty' },
    );
    __PACKAGE__->meta->make_immutable;
"""


def test_mooses_other_declarations(serve):
    server = serve(MOOSE)
    steps = [
        (["setMember", "no"], "member", "false"),
        (["setCount", "+3"], "count", "3"),
        (["setWeight", "2 kg"], "weight", "2000"),
        (["setSize", "Extra Large"], "size", "extra_large"),
        (["setGift", "false"], "getGift", "false"),
        (["setCoupon", "a"], "hasCoupon", "true"),
        (["add", "tea"], "contents", "[tea]"),
        (["add", "cup"], "isEmpty", "false"),
    ]
    for call, getter, cell in steps:
        assert results(server, "p", call, getter)[1] == cell, call


def test_a_constructors_pairs_are_converted(serve):
    server = serve(MOOSE)
    assert server.make("q", "Cart", "member", "yes", "items", "a, b") == "OK"
    assert results(server, "q", "member", "items") == ["true", "[a, b]"]


def test_type_tinys_other_types(serve):
    server = serve(
        """
        use Moo;
        use Types::Standard -types;
        has member => ( is => 'rw', isa => Bool, coerce => 1 );
        has size   => ( is => 'rw', isa => Enum [qw(S M)] );
        has parcel => ( is => 'rw', isa => Dict [ is_gift => Bool, grams => Optional [Int] ] );
        sub gift ($self) { $self->parcel->{is_gift} ? 'wrapped' : 'bare' }
        sub moose ($) { $INC{'Moose.pm'} ? 'loaded' : 'absent' }
        """
    )
    calls = [["setMember", "false"], "member", ["setSize", "m"], "size"]
    calls += [["setParcel", hash_table(("is gift", "no"))], "gift", "size", "moose"]
    assert results(server, "p", *calls)[1::2] == ["false", "M", "bare", "absent"]


@pytest.mark.parametrize(
    "declaration",
    [
        "use Moose; use Moose::Util::TypeConstraints; my $type = subtype as 'Int', where { $_ };",
        "use Moose; use Types::Standard 'Int'; my $type = Int->where( sub { $_ } );",
        "use Moo; use Types::Standard 'Int'; my $type = Int->where( sub { $_ } );",
    ],
)
def test_a_failed_constraint_shows_none_of_our_frames(serve, declaration):
    server = serve(declaration + "has count => ( is => 'rw', isa => $type );")
    for result in (server.call("p", "setCount", "0"), server.make("q", "Cart", "count", "0")):
        assert result == Raises("count", "constraint")
        assert "SlimBridge" not in result and "worker.pl" not in result, result


@pytest.mark.parametrize("system", ["Moose", "Moo"])
def test_demolish_runs_when_the_table_ends(bridge, folder, system):
    body = f"""
        use {system};
        our $is_locked;
        has fault => ( is => 'rw' );
        has count => ( is => 'ro' );
        sub BUILD {{ die "locked\\n" if $is_locked++ }}
        sub DEMOLISH ($self, @) {{ $is_locked = 0; die $self->fault if $self->fault }}
        sub misuse ($self) {{ $self->count(1) }}
    """
    server = bridge("--perl", folder({"Cart.pm": package("Cart", body, new="")}))
    tables = [
        server.batch(["make", f"decisionTable_{n}", "Cart"], ["call", f"decisionTable_{n}", *call])
        for n, call in enumerate([["misuse"], ["setFault", "stuck"], ["fault"]])
    ]
    assert Raises("stuck") in tables[1]
    assert tables[2] == ["OK", "null"]


def test_moose_objects_are_query_rows(serve):
    server = serve(
        """
        use Moose;
        has unit_price => ( is => 'ro', isa => 'Num' );
        has member => ( is => 'ro', isa => 'Bool' );
        has total => ( is => 'ro', lazy => 1, default => sub { 2 * shift->unit_price } );
        has costly => ( is => 'ro', lazy => 1, default => sub { die 'read' } );
        sub query ($) { map { Cart->new( unit_price => $_, member => $_ % 2 ) } 1, 2 }
        """
    )
    assert query(server, "p", "Unit Price", "member", "total", "dump") == [
        {"Unit Price": "1", "member": "true", "total": "2"},
        {"Unit Price": "2", "member": "false", "total": "4"},
    ]


DATABASE = """
    package Tea {
        use parent 'DBIx::Class::Core';
        Tea->table('tea');
        Tea->add_columns( qw(id name unit_price), loose => { data_type => 'boolean' } );
        Tea->set_primary_key('id');
        sub label ($self) { ucfirst $self->name }
    }
    package Schema { use parent 'DBIx::Class::Schema'; Schema->register_class( Tea => 'Tea' ) }
    my $schema = Schema->connect('dbi:SQLite::memory:');
    $schema->storage->dbh->do('CREATE TABLE tea (id INTEGER PRIMARY KEY, name, unit_price, loose)');
    my $teas = $schema->resultset('Tea');
    $teas->populate( [ [qw(name unit_price loose)], [ 'green', 3, 1 ], [ 'black', 2, 0 ] ] );
    sub new ($class, $code = '') { bless { code => $code, teas => $teas } }
    sub query ($self) { my @rows = eval $self->{code}; $@ ? die $@ : @rows }
    sub names ($) { $teas->get_column('name')->all }
    sub system_under_test ($self) { $self->{tea} //= $teas->find(1) }
"""


def test_dbix_class_rows_and_result_sets(serve):
    server = serve(DATABASE)

    def rows(code, *headers):
        server.make("q", "Cart", f"my $teas = $self->{{teas}}; {code}")
        return query(server, "q", *headers)

    green = {"Unit Price": "3", "label": "Green", "loose": "true"}
    black = {"Unit Price": "2", "label": "Black", "loose": "false"}
    headers = [*green, "delete"]
    for code in ["$teas", "$teas->all", "[ $teas->all ]", "$teas->search({})"]:
        assert rows(code, *headers) == [green, black], code
    assert rows("$teas->find(2)", *headers) == [black]
    assert rows("$teas->search_rs( { id => 9 } )", *headers) == []
    summed = "$teas->search_rs( {}, { select => { sum => 'unit_price' }, as => 'all_prices' } )"
    assert rows(summed, "all prices") == [{"all prices": "5"}]
    assert rows("$teas->search_rs( { colour => 1 } )", "id") == Raises("no such column")
    calls = ["names", ["setLoose", "no"], "loose"]
    assert results(server, "p", *calls)[::2] == ["[green, black]", "false"]


def test_mojolicious(serve):
    server = serve(
        """
        use Mojo::Base -base, -signatures;
        use Mojo::Collection 'c';
        use Mojo::Promise;
        use Mojolicious;
        use Test::Mojo;
        has client => sub {
            my $app = Mojolicious->new;
            $app->log->level('fatal');
            $app->routes->get( '/tea' => { text => 'green' } );
            Test::Mojo->new($app);
        };
        sub get ( $self, $path ) { $self->client->get_ok($path)->status_is(200)->tx->res->text }
        sub names ($) { c(qw(b a))->sort }
        sub later ($) { Mojo::Promise->timer( 0.01, 'done' ) }
        sub never ($) { Mojo::Promise->timeout( 0.01, "too late\\n" ) }
        sub query ($) { Mojo::Promise->resolve( c( { name => 'tea' } ) ) }
        """
    )
    assert results(server, "p", ["get", "/cup"], ["get", "/tea"], "names", "later", "never") == [
        Raises("200 OK", "got: '404'", "expected: '200'"),
        "green",
        "[a, b]",
        "done",
        Raises("too late"),
    ]
    assert query(server, "p", "name") == [{"name": "tea"}]
    assert server.bye() == 0


def test_try_tiny_hides_no_failure_and_leaves_none_behind(serve):
    server = serve(
        """
        use Test::More;
        use Try::Tiny;
        sub new { bless {} }
        sub recovers ($) { try { die 'inner' } catch { 'recovered' } }
        sub rethrows ($) { try { die { code => 7 } } catch { die $_ } finally { eval { 1 } } }
        sub tests ($) { try { is 1, 2 } catch { 'hidden' } }
        sub exits ($) { try { exit 1 } catch { 'hidden' } }
        """
    )
    assert results(server, "p", "rethrows", "tests", "exits", "recovers") == [
        Raises("code => 7"),
        Raises("got: '1'"),
        Raises("exit(1)"),
        "recovered",
    ]


def test_markup_in_a_hash_is_an_element_in_the_mode_perl_slim(bridge, folder):
    root = folder({"Cart.pm": package("Cart", DUMP)})
    paths = f"{root}:{os.environ.get('PERL5LIB', '')}"
    server = bridge("perl-slim", env={**os.environ, "PERL5LIB": paths})
    server.make("p", "Cart")
    assert server.call("p", "dump", hash_table(b="<i>y</i>")) == "{b=HTML::Element:y}"


def test_moo_classes_work(bridge, folder):
    source = """
        package Cart;
        use Moo;
        with 'Priced';
        has items => ( is => 'rw', writer => 'set_items', default => 0 );
        has owner => ( is => 'ro', required => 1 );
        sub BUILDARGS { my ( $class, @owner ) = @_; return { map { ( owner => $_ ) } @owner } }
        1;
    """
    role = "package Priced; use Moo::Role; sub total { 3 * shift->items } 1;"
    server = bridge("--perl", folder({"Cart.pm": source, "Priced.pm": role}))
    assert server.batch(
        ["make", "p", "Cart", "Ann"],
        ["call", "p", "setItems", "2"],
        ["call", "p", "total"],
        ["call", "p", "owner"],
    ) == ["OK", "2", "6", "Ann"]
    assert "Available methods: items, owner, set_items, total" in message(server.call("p", "no"))
    assert server.make("q", "Cart") == Raises("Missing required arguments: owner")


@pytest.mark.parametrize("system", ["Moose", "Moo"])
def test_a_result_keeps_its_meaning_under_modifiers_and_handles(serve, system):
    server = serve(
        f"""
        package Shelf {{ sub new {{ bless {{}} }} sub titles {{ sort qw(b a) }} }}
        package Base {{ use {system}; sub inherited {{ qw(a b) }} }}
        use {system};
        use Types::Standard 'Bool';
        extends 'Base';
        has active => ( is => 'rw', isa => Bool );
        has shelf => ( is => 'ro', lazy => 1, default => sub {{ Shelf->new }},
            handles => {{ books => 'titles' }} );
        sub renew ($self) {{ return 0 unless $self->active; $self->{{renewed}}++; return 1 }}
        sub tags {{ my @tags = 'a'; return @tags }}
        sub joined {{ qw(a b) }}
        sub adult ($) {{ 20 > 18 }}
        sub enabled {{ $_[0]->active }}
        sub allowed ($self) {{ $self->active && $self->adult }}
        sub deactivate {{ $_[0]->active(0) }}
        around renew => sub ( $original, $self ) {{ $self->$original }};
        around joined => sub ( $original, $self ) {{ join '+', $self->$original }};
        before [qw(renew inherited)] => sub {{ }};
        after tags => sub {{ }};
        """
    )
    answers = ["renew", "enabled", "allowed"]
    assert results(server, "p", ["setActive", "yes"], *answers)[1:] == ["true"] * 3
    assert results(server, "p", ["setActive", "no"], *answers) == ["/__VOID__/", *["false"] * 3]
    calls = ["tags", "joined", "inherited", "books", "deactivate"]
    assert results(server, "p", *calls) == ["[a]", "a+b", "[a, b]", "[a, b]", "0"]


def test_the_lists_and_answers_of_libraries(serve):
    server = serve(
        """
        use Moose;
        use Mojo::Collection 'c';
        use Mojolicious;
        use Path::Tiny;
        use Test::Mojo;
        has tags => ( traits => ['Array'], default => sub { ['a'] },
            handles => { all_tags => 'elements', bare => 'is_empty' } );
        sub labels ($self) { $self->all_tags }
        sub blank ($self) { $self->bare }
        sub letters ($) { c('a')->each }
        sub saved ($) { my $file = Path::Tiny->tempfile; $file->spew('x'); $file->lines }
        sub visit ($) { Test::Mojo->new( Mojolicious->new )->get_ok('/favicon.ico') }
        sub status ( $, $client ) { $client->tx->res->code }
        """
    )
    calls = ["labels", "blank", "letters", "saved"]
    assert results(server, "p", *calls) == ["[a]", "false", "[a]", "[x]"]
    steps = [["callAndAssign", "t", "p", "visit"], ["call", "p", "status", "$t"]]
    assert server.batch(*steps) == ["true", "200"]


@pytest.mark.parametrize(
    "declaration",
    [
        "use Moose; my $type = 'DateTime';",
        "use Moo; use Types::Standard 'InstanceOf'; my $type = InstanceOf ['DateTime'];",
    ],
)
def test_a_cell_becomes_a_date_time(serve, declaration):
    server = serve(
        declaration
        + """
        use DateTime;
        has start => ( is => 'rw', isa => $type );
        sub due ($self) { $self->start->clone->add( days => 2 )->strftime('%F %T.%1N %Z') }
        """
    )
    cells = {
        "2024-02-28": "2024-03-01 00:00:00.0 floating",
        "2024-02-28T09:30:00.5+01:00": "2024-03-01 09:30:00.5 +0100",
    }
    for cell, due in cells.items():
        assert results(server, "p", ["setStart", cell], "due")[1] == due
    assert server.call("p", "setStart", "2023-02-29") == Raises("2023-02-29")
    steps = [["callAndAssign", "d", "p", "start"], ["call", "p", "setStart", "$d"]]
    assert server.batch(*steps) == ["2024-02-28T09:30:00"] * 2


def test_dbi(serve):
    server = serve(
        """
        use DBI;
        my $db = DBI->connect('dbi:SQLite::memory:');
        $db->do('CREATE TABLE users (id INTEGER PRIMARY KEY, name UNIQUE)');
        sub new ( $class, $columns = '' ) { bless { columns => $columns } }
        sub add ( $, $name ) { $db->do( 'INSERT INTO users (name) VALUES (?)', undef, $name ) }
        sub caught ($self) { local $db->{RaiseError} = 1; eval { $self->add('Ann'); 1 } }
        sub quiet ($self) { local $db->{PrintError} = 0; $self->add('Ann') // 'refused' }
        sub user_exists ( $, $name ) {
            $db->selectrow_array( 'SELECT id FROM users WHERE name = ?', undef, $name );
        }
        sub row ( $, $columns ) { $db->selectrow_array("SELECT $columns FROM users") }
        sub query ($self) {
            $db->selectall_arrayref( "SELECT " . ( $self->{columns} || return [ [ id => 1 ] ] )
                . " FROM users" );
        }
        """
    )
    adds = [["add", name] for name in ("Ann", "Bob", "Ann")]
    assert results(server, "p", *adds, "caught", "quiet")[2:] == [
        Raises("UNIQUE constraint failed", "PrintError"),
        "false",
        "refused",
    ]
    calls = [["userExists", "Bob"], ["userExists", "Cy"], ["row", "id, name"], ["row", "max(id)"]]
    assert results(server, "p", *calls) == ["true", "false", "[1, Ann]", "2"]
    assert query(server, "p", "ID") == [{"ID": "1"}]
    for columns in ("name", "name, id", "name, id, id"):
        server.make("q", "Cart", columns)
        assert query(server, "q", "name", "id") == Raises("Slice => {}"), columns


def test_dbix_class_relations_and_questions(serve):
    server = serve(
        """
        package Book {
            use parent 'DBIx::Class::Core';
            Book->table('book');
            Book->add_columns( qw(id title), prequel_id => { is_nullable => 1 } );
            Book->set_primary_key('id');
            Book->belongs_to( prequel => 'Book', 'prequel_id' );
        }
        package Schema { use parent 'DBIx::Class::Schema'; Schema->register_class(qw(Book Book)) }
        my $schema = Schema->connect('dbi:SQLite::memory:');
        $schema->storage->dbh->do('CREATE TABLE book (id INTEGER PRIMARY KEY, title, prequel_id)');
        my $books = $schema->resultset('Book');
        $books->populate( [ [qw(title prequel_id)], [ 'One', undef ], [ 'Two', 1 ] ] );
        sub new { bless {} }
        sub query ($) { $books }
        sub has_book ( $, $id ) { $books->find($id) }
        sub has_titles ( $, $title ) { $books->search( { title => $title } ) }
        """
    )
    calls = [["hasBook", "2"], ["hasBook", "3"], ["hasTitles", "One"], ["hasTitles", "Six"]]
    assert results(server, "p", *calls) == ["true", "false"] * 2
    for header in ("prequel title", "Prequel.Title"):
        assert query(server, "p", header) == [{header: "null"}, {header: "One"}]
    assert query(server, "p", "prequel prequel id")[1] == {"prequel prequel id": "null"}
    assert query(server, "p", "prequel") == Raises("'prequel'", "Book", "'prequel name'")

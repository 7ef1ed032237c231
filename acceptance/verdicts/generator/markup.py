"""The grammar of wiki text: what goes in cells, and between tables."""

from acceptance.verdicts.generator.dice import Rule

RULES = {
    "word": Rule(
        "tea¦milk¦two cups¦Earl grey¦a¦ab¦x_y¦null¦true¦false",
        "é¦Größe¦日本語¦😀¦a  b¦a\tb¦\u00a0¦a\u00a0¦\u2003a¦İ¦ß¦ǆ¦٣¦"
        "OK¦BLANK¦TRUE¦_¦#¦*¦;¦?¦!¦a.b¦.",
    ),
    "number": Rule(
        "1¦2¦3¦5¦10¦0¦-1¦2.5¦3.14¦100",
        "+1¦1.¦.5¦-.5¦1e2¦1E-2¦0x10¦0x1p3¦1d¦2f¦NaN¦Infinity¦-0¦007¦1,000¦1_0¦2.50¦3.145¦0.05¦"
        "99999999999999999999¦0.1000000000000000055¦!- 3 -!",
    ),
    "value": Rule(
        "«word»¦«number»¦«number»¦«symbol»¦«inline»¦", "«inline»«inline»¦«broken»¦«soup»"
    ),
    "symbol": Rule(
        "$a¦$ab¦$total¦x$a¦$a$total",
        "$abc¦$é¦$SECRET_key¦$none¦$¦$$a¦$1¦$a_¦$a.b¦$a=¦$a=1¦${a}¦$out¦$A¦[$a]",
    ),
    "assign": Rule("$a=¦$ab=¦$total=", "$é=¦$SECRET_key=¦$a =¦$out=¦$a_1=¦$1=¦$a==¦!- $a= -!"),
    "wiki word": Rule(
        "PartOne¦NoSuchPage¦.GeneratedWiki¦SetUp",
        ">ChildPage¦<GeneratedWiki.SharedPart¦<NoSuch.PageName¦^ChildPage¦.GeneratedWiki.SharedPart¦"
        "FitNesse¦PartOne.¦PartOne.lower¦PartOne.SubPage¦PartOne's¦A1B¦ABc¦AbC¦AbCD¦Ab_Cd¦"
        "xPartOne¦PartOne_¦PartOneé¦Part2Go¦PartOne#top¦PartOne?edit¦..PartOne¦<PartOne¦>PartOne",
    ),
    "url": Rule(
        "http://tea.invalid/a¦https://tea.invalid/?a=1&b=2",
        "http://files/a.png¦http://files/a.txt¦http://tea.invalid/A.JPG¦http://${one}/x¦http://¦"
        "http://a!-b c-!¦http://tea.invalid/<b>¦http://a.invalid/'q'\"¦http://a.invalid/a.svg",
    ),
    "variable": Rule(
        "${one}¦${two}¦${three}¦${PAGE_NAME}",
        "${missing}¦${PAGE_PATH}¦${RUNNING_PAGE_NAME}¦${RUNNING_PAGE_PATH}¦${a.b}¦${a b}¦${}¦"
        "${ one}¦${one¦${é}¦${TEST_SYSTEM}¦${FITNESSE_VERSION}¦${FITNESSE_ROOTPATH}¦${${one}}¦"
        "${fromFile}¦${FITNESSE_PORT}¦${!-one-!}",
    ),
    "sum": Rule(
        "2¦«sum»+«sum»¦«sum» * «sum»¦7/2¦(«sum»-1)¦${count}¦1.25¦1000000",
        "2^10¦2^0.5¦-2^2¦(-2)^3¦(0-8)^0.5¦2^-1¦1/0¦0/0¦-0¦1e21¦1e-7¦1/3¦sin 1¦cos(0)¦tan1¦x¦2 3¦"
        "12345678.5¦0.0001¦2.5¦1+x¦9e18*9¦(1+2)x¦!-3-!¦0.125",
        "1+¦(1¦1e¦.",
    ),
    "format": Rule(
        "¦¦%d:¦%.2f:",
        "%5d:¦%-5d:¦%05d:¦%,d:¦%+d:¦%(d:¦%x:¦%X:¦%#x:¦%o:¦%b:¦%s:¦%6s:¦%-6S:¦%.1s:¦%e:¦%.1E:¦%g:¦"
        "%f:¦%,.1f:¦%08.3f:¦%.0f:¦% d:¦%dkg:¦%d%%:¦%z:¦ %d :",
        "%c:¦%a:¦%tY:¦%h:¦%.2d:",
    ),
    "today": Rule(
        "!today¦!today (yyyy)¦!today +1",
        "!today (yyyy-MM-dd) -40¦!today (EEE, d MMM yy)¦!today (EEEE MMMM) +365¦!today (D)¦"
        "!today ('at' M/d)¦!today ()¦!today (yyyy¦!todayx¦!today  +2¦!today (dd.MM.) +1x",
        "!today (w W F u G)¦!today (q)",
    ),
    "html": Rule(
        "<b>a</b>¦a<br/>b¦&amp;¦<i>a</i> b¦x < y",
        '<div>a</div>¦<span class="pass">a</span>¦<p>a¦<B>a</B>¦&lt;b&gt;¦&nbsp;¦&quot;¦&#65;¦<¦>¦'
        "<table><tr><td>a</td></tr></table>¦<ul><li>a<li>b</ul>¦<pre>&lt;</pre>¦<a href=x>a</a>¦"
        "<!-- a -->¦<b>a¦a</b>¦</td>¦<td>¦<tr>¦</tr>¦</table>¦<table>¦<th>a</th>¦<div>¦</div>¦"
        "<script>a<b</script>¦<a b='>¦<img src=a>¦<h1>a</h1>¦<b>&amp;</b>¦<1>¦< b>¦<br>¦<?a?>¦"
        "<span>a¦<form>¦<select><option>a¦<style>a</style>¦<!DOCTYPE a>¦<%a%>¦<b/>¦<p>a</p>",
    ),
    "inline": Rule(
        "«word»¦!-«word»-!¦«variable»¦«variable»¦«wiki word»¦'''«inline»'''¦''«inline»''¦"
        "--«inline»--¦!<«html»>!¦!-«html»-!¦«html»¦${=«format»«sum»=}¦«url»¦«today»¦"
        "!{a:«inline»,b:2}¦{{{«inline»}}}¦«word» «inline»¦[a, b]¦tea@shop.invalid",
        "!style_red(«inline»)¦!style_a{«inline»}¦!style_pass[«inline»]¦[[«inline»][«wiki word»]]¦"
        "[[«word»][«url»]]¦[[a][#top]]¦[[a][${one}]]¦[[a][lower.page]]¦[[a][PartOne?test&x=1]]¦"
        "!img «url»¦!img-l a.png¦!img -w 10 -b 1 -m 2 a.png¦!img data:image/png;base64,AA+1/==¦"
        "!anchor top¦.#top¦!c «inline»¦!1 «inline»¦!3 «word»¦!note «inline»¦!meta «inline»¦"
        "!see «wiki word»¦----¦------¦!- a -!¦!-a|b-!¦!-a\nb-!¦!--!¦!<a|b>!¦{{{a\n|b|\n}}}¦"
        "!{a:!{b:«inline»}}¦!{ a : 1 }¦!(|a|«inline»|)!¦!(«inline»)!¦!(|a|\n|b|)!¦!(!|PartOne|)!¦"
        "'''''«inline»'''''¦${= =}¦${=«sum»¦!path lib¦!define two {«word»}¦!help¦!help -editable¦"
        "!include -seamless WordPart¦!include WordPart¦!include -h PartOne¦ * «word»¦ 1 «word»¦"
        "!-${one}-!¦{{{${one} !-a-! <b>}}}¦a@b¦a-b@c.d-e¦@in¦@{in}¦# a¦!-«broken»-!¦!<«broken»>!",
        "!contents¦!lastmodified¦!headings¦!contents -R -g",
    ),
    "token": Rule(
        "'''¦''¦--¦!-¦-!¦!<¦>!¦{{{¦}}}¦${¦${=¦=}¦}¦{¦!{¦:¦,¦[[¦]¦][¦]]¦[¦(¦)¦!(¦)!¦!style_a(¦"
        "!img¦!c¦!1¦!see¦!define¦!include¦!today¦!anchor¦!note¦.#¦http://¦-t¦+1¦-¦!¦&¦\"¦'¦\\¦ ¦ ¦"
        "«word»¦«word»¦«wiki word»¦«number»",
        "|¦\n¦\n|¦|\n¦!|¦!*¦*!¦]!¦#¦\t",
    ),
    "broken": Rule("«token»¦«token»«word»¦«word»«token»¦«token»«inline»¦«inline»«token»"),
    "soup": Rule(
        "«token»«token»«token»¦«token»«inline»«token»¦«token»«token»«token»«token»«token»"
    ),
    "name": Rule("one¦two¦three", "a.b¦é¦PAGE_NAME¦a b¦count¦1"),
    # A definition may only use variables that come before it here, so that none refers to itself.
    "define": Rule(
        "!define one {«word»}¦!define two (${one} «number»)¦!define three [«content»]¦"
        "!define count {«number»}",
        "!define «name» {«content»}¦!define three {${two}${one}}¦!define two {${=${count}+1=}}¦"
        "!define three two¦!define three {a\nb}¦!define one {a|b}¦!define one {}¦!define one{a}¦"
        "!define one {a {b} c}¦!define one {!-}-!}¦!define three {|script|\n|echo|${one}|\n}¦"
        "!define three {!define one (inner)}¦!define one {a} !define two {b}¦ !define one {b}¦"
        "!define unused {a¦!define two {!include -seamless WordPart\n}¦!define one { a }¦«setting»",
    ),
    "content": Rule(
        "«word»¦«number»¦«wiki word»¦''«word»''¦!-«html»-!¦«html»¦«url»¦$a",
        "«today»¦''a¦a:b,c¦--¦!c a¦[[a][b]]¦!{a:b}¦a|b",
    ),
    "setting": Rule(
        "!define SLIM_DT_BASELINE {true}¦!define SLIM_EXCEPTION_COMPARATOR {OOPS:}¦"
        "!define REGRACE_LINK {true}¦!define COLLAPSE_SETUP {false}¦"
        "!define INCLUDE_SCENARIO_LIBRARIES {false}¦!define PATH_SEPARATOR {;}¦"
        "!define SLIM_DT_GETTER {!-«extractor»-!}¦!define SLIM_DT_SETTER {!-«extractor»-!}",
        fatal="!define FORMAT_LOCALE {de}",
    ),
    "extractor": Rule(
        '{"FormatVersion":"1.0","MethodExtractorRules":[«extractor rule»]}',
        '{"FormatVersion":"2.0"}¦nonsense¦{"FormatVersion":"1.0","MethodExtractorRules":[]}¦'
        '{"FormatVersion":"1.0","MethodExtractorRules":[«extractor rule»,«extractor rule»]}',
    ),
    "extractor rule": Rule(
        r'{"Scope":"(\\w+) (.*)","TargetName":"echo $1","Parameters":"$2"}¦'
        '{"Scope":".+","TargetName":"get","Parameters":"$0"}¦'
        '{"Scope":"(e)(.*)","TargetName":"echo","Parameters":"$2,$1"}¦'
        '{"Scope":"in","TargetName":"put","Parameters":""}'
    ),
    "part": Rule(
        "PartOne¦PartTwo¦.GeneratedWiki.SharedPart¦<GeneratedWiki.SharedPart",
        "NoSuchPage¦lower_part¦PartOne.InnerPart¦>ChildPart¦^ChildPart¦${partName}¦WordPart¦"
        "PartOne more¦!-PartOne-!¦",
    ),
    "include": Rule(
        "!include «part»¦!include -seamless «part»¦!include -c «part»",
        "!include -setup «part»¦!include -teardown «part»¦!include -h «part»¦!include -x «part»¦"
        "!include  -c  «part»¦ !include «part»¦!include«part»¦!include -c¦!include «part» ",
    ),
    "suite query": Rule("!|Suite|\n|Page|GeneratedWiki.Group0|\n|«search»|\n"),
    "search": Rule("Title|Page¦Title|^Test[0-9]+$¦Content|query:¦Content|brew|\n|Title|[13579]$"),
    "prose": Rule(
        "¦¦«define»¦«define»¦«inline» «inline»¦!2 «inline»¦# |script|¦ * «inline»\n * b",
        "«broken»¦«soup»¦----¦!path lib/*.jar¦!path ${one}/classes¦!path lib/**.jar¦!contents¦"
        "!contents -R2 -g -p -f -h¦!lastmodified¦!headings¦ 1 a\n  * b\n 2 c¦{{{\n|script|\n}}}¦"
        "!-\n|script|\n|hidden|\n-!¦*!¦!* open¦]!¦!note «inline»¦!c «inline»¦#¦!-«html»-!¦"
        "!-<table><tr><td>script</td></tr><tr><td>echo</td><td>true</td></tr></table>-!¦"
        '!{script:a}¦${three}¦!help¦\t¦!see NoSuchPage¦!-<div class="teardown">-!',
    ),
}

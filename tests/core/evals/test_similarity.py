import pytest

from superagent.core.evals.similarity import most_similar

# A Ticket's text, and another report of the same thing. Model-labelled.
PAIRS = [
    ("CSV export of orders is empty when a date filter is set", "filtered the orders by date, exported, got no rows"),
    ("Password reset mail never arrives", "Customers aren't receiving the email to reset their passwords"),
    ("Cart total ignores the discount code", "I entered SAVE10 and the cart's total did not change"),
    ("KeyError: 'postal_code' in checkout/address.py", "checkout crashes, the log ends in KeyError postal_code"),
    ("Invoice PDF cuts off long product names", "long names are truncated on invoices"),
    ("Search is slow for orders with many items", "searching takes 30 seconds, way too slow"),
    ("刷新结算页后，同一张优惠券被抵扣两次", "优惠券重复抵扣了，结算的时候减了两遍"),
    ("搜索结果翻到第二页报错", "搜索完点下一页就白屏，第二页打不开"),
    ("退订后仍然收到营销短信", "用户说已经退订了还在收短信"),
    ("收货地址弹窗在手机上无法滚动", "手机上改收货地址，弹窗滑不动"),
    ("Avatar upload answers 500 for HEIC photos", "上传ＨＥＩＣ格式的头像会失败"),
    ("调用 syncInventory 时库存变成负数", "stock goes negative after syncInventory runs"),
]
KNOWN = {number: f"@acme-agent please fix this 麻烦修复一下这个问题\n{text}" for number, (text, _) in enumerate(PAIRS)}


@pytest.mark.parametrize("number", KNOWN)
def test_other_report_finds_its_ticket_first_among_many_or_alone(number):
    report = [PAIRS[number][1]]
    assert most_similar(report, KNOWN)[:1] == most_similar(report, {number: KNOWN[number]}) == [number]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "👍",
        "@acme-agent could you please fix this bug?",
        "@acme-agent 帮忙修复一下这个问题，谢谢",
        "Add a dark mode",
    ],
)
def test_words_that_any_request_has_find_nothing(text):
    assert most_similar([text], KNOWN) == []

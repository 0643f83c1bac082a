"""Made-up Chinese that reads well enough to judge a page by."""

import itertools
import random


def _words(text):
    return text.split()


SUBJECTS = _words("""
    Agent RAG MCP 向量检索 上下文工程 PostgreSQL SQLite Rust Python Kubernetes 可观测性 消息队列 幂等 缓存 灰度发布
    代码评审 推理加速 模型蒸馏 提示词 评测集 微服务 数据湖 流式计算 WebAssembly eBPF 零信任 知识图谱 多模态 端侧模型
    特征平台 服务网格 混沌工程 持续交付 技术债 设计系统 React TypeScript 全文搜索 分布式事务 限流 Redis Kafka DuckDB
""")
_SETTINGS = _words("电商 支付 客服 物流 广告 风控 医疗 教育 游戏 出行 办公 制造 金融 社区 直播 招聘 政务 零售")
_ASPECTS = _words("成本 延迟 稳定性 吞吐 准确率 迁移 选型 治理 监控 扩容 安全 测试 架构 调优 排障 落地 权限 容灾")
_TITLES = _words("""
    {a}在{setting}场景的{aspect}实践 从{a}到{b}：{setting}团队的{aspect}复盘 为什么我们放弃了{a}，改用{b}
    {a}的{aspect}问题，{n}个容易踩的坑 一文讲清{a}与{b}的{aspect}取舍 {setting}系统如何用{a}把{aspect}改善{n}成
    {a}发布{n}.0：{aspect}与{b}支持 给{setting}工程师的{a}{aspect}指南 {a}{aspect}的{n}条经验
""")
_SENTENCES = _words("""
    作者以{setting}业务为例，说明{a}在{aspect}上的收益与代价。 引入{b}之后，{aspect}相关的告警减少了{n}成。
    文章对比了{a}和{b}，认为小团队应先解决{aspect}。 他们用{n}周完成{a}的切换，期间没有停机。
    {a}并不能替代{b}，两者的边界在于{aspect}。 关键是先度量{aspect}，再决定是否引入{a}。
    {setting}场景下的峰值是平时的{n}倍，{a}需要预留余量。 文末给出了一份{a}的{aspect}检查清单。
""")
_RARE = [f"{setting}{subject}{aspect}" for subject in SUBJECTS for setting in _SETTINGS for aspect in _ASPECTS]
random.Random(1).shuffle(_RARE)
_TERMS = SUBJECTS + _RARE
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(3, len(_TERMS) + 3)))

_PARTS = _words("登录页 订单列表 支付回调 导出报表 消息推送 搜索框 发票申请 权限设置 对账单 优惠券 库存同步 审批流")
_TROUBLES = {
    "bug": _words("偶尔报错 打开是白屏 一直转圈 金额算错了 重复提交了两次 提示超时"),
    "request": _words("希望支持批量操作 希望能按时间筛选 需要加一个导出 希望记住上次的选择"),
    "risk": _words("依赖的接口下月停用 还没有做压测 只有一个人会维护"),
    "feedback": _words("步骤太多了 文案看不懂 比上个版本好用"),
}
_PLACES = _words("安卓端 苹果端 网页端 小程序 管理后台 海外站 测试环境 商家端")
_WORK = _words("需求评审 交互设计 接口开发 页面开发 联调 压测 回归测试 灰度上线 数据迁移 埋点")
_SYSTEMS = _words("中台 门户 看板 助手 网关 改版 迁移 二期 国际化 小程序 自动化 治理")
_PLAIN = _words("任务 重试 队列 数据库 索引 缓存 订阅 规则 模型 日志 团队 发布 性能 的 了 和 在 需要 可以 保证 减少")


def _filled(patterns, about):
    a, b = random.sample(about, 2)
    values = {"setting": random.choice(_SETTINGS), "aspect": random.choice(_ASPECTS), "n": random.randint(2, 9)}
    return random.choice(patterns).format(a=a, b=b, **values)


def keywords():
    """Two common ones, and some from a long tail."""
    return list(dict.fromkeys([*random.sample(SUBJECTS, 2), *random.choices(_TERMS, cum_weights=_ZIPF, k=3)]))


def title(about):
    return _filled(_TITLES, about)


def sentences(about, count):
    return [_filled(_SENTENCES, about) for _ in range(count)]


def names(first, second, count):
    return random.sample(["".join(pair) for pair in itertools.product(first, second)], count)


def feeds(count):
    return names(SUBJECTS, _words("周刊 观察 笔记 日报 前线 研究所 实验室 通讯 札记 精选 之道 中文网"), count)


def members(count):
    given = _words("子涵 思远 雨桐 浩然 欣怡 一鸣 嘉宁 文博 晓峰 若曦 志强 静雯")
    return names("赵钱孙周吴郑冯陈沈韩杨朱秦许何吕施孔曹严", given, count)


def projects(count):
    return names(_SETTINGS, _SYSTEMS, count)


def task():
    return random.choice(_PARTS) + random.choice(_WORK)


def signal():
    """Its type and its text."""
    kind = random.choice(list(_TROUBLES))
    return kind, f"{random.choice(_PLACES)}的{random.choice(_PARTS)}{random.choice(_TROUBLES[kind])}"


def article():
    """About 6 KB, or 2,000 characters, in an order that no other has."""
    paragraphs = ("".join("".join(random.choices(_PLAIN, k=16)) + "。" for _ in range(5)) for _ in range(13))
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)


def messages():
    """An endless mix for the office. Each is the text, and whether it is addressed."""

    def words(count):
        return "".join(random.choices([word for word in _PLAIN if len(word) > 1], k=count))

    kinds = [
        (30, lambda: (f"{words(8)}，{words(6)}", False)),
        (10, lambda: ("哈哈哈", False)),
        (15, lambda: (f"{words(3)}接口报错了", random.random() < 0.5)),
        (15, lambda: (random.choice(["支付重构进度怎么样", "这周谁有空", "预算还剩多少", "有哪些风险"]), True)),
        (10, lambda: (f"上次说的{words(2)}是什么", True)),
        (10, lambda: (f"任务{random.randint(1, 8)}推迟一天", True)),
        (5, lambda: (f"立项 {words(2)}平台 两个月内 预算20万", True)),
        (5, lambda: (random.choice(["确认", "取消", "改到年底"]), True)),
    ]
    while True:
        yield random.choices([make for _, make in kinds], [share for share, _ in kinds])[0]()

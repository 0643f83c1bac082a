<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>工程手记（示例）</title>
    <link>https://zh.example.com/</link>
    <description>为 Signaldesk 编写的示例文章，其中的事件和数字均为虚构。</description>
    <item>
      <title>如何把每天两百条订阅压缩成十分钟的阅读</title>
      <link>https://zh.example.com/reading</link>
      <guid isPermaLink="false">zh-1</guid>
      <pubDate>Wed, 25 Mar 2026 18:00:00 +0800</pubDate>
      <description><![CDATA[
        <p>订阅越多，真正读完的文章反而越少。这篇复盘记录一套用了半年的阅读工作流：先收集，再用规则筛选，最后只把少数文章写进知识库。</p>
        <h2>收集时不做判断</h2>
        <p>所有订阅源进入同一个收件箱，收集阶段不打标签，也不分类。边收集边判断看似省事，实际上每条都要切换一次注意力，两百条就要花掉四十分钟。</p>
        <h2>筛选交给规则</h2>
        <p>筛选规则只有三条：正文太短的丢掉，命中关注主题的留下，其余放进待定清单。筛选规则写在文件里，每次误判都能找到是哪一条出了错。每周花五分钟翻一遍待定清单，比每天凭感觉取舍稳定得多。</p>
        <h2>总结</h2>
        <p>关键在于把收集、筛选和精读分开，让每一步只回答一个问题。半年下来，每天的阅读时间从五十分钟降到十分钟，知识库里的笔记却多了一倍。</p>
      ]]></description>
    </item>
    <item>
      <title>SQLite 的 WAL 模式原理：读写为什么不再互相等待</title>
      <link>https://zh.example.com/wal</link>
      <guid isPermaLink="false">zh-2</guid>
      <pubDate>Wed, 25 Mar 2026 17:00:00 +0800</pubDate>
      <description><![CDATA[
        <p>SQLite 默认使用回滚日志，写事务提交时会锁住整个数据库文件。WAL 模式改变了这个机制：修改先追加到日志文件，数据库文件暂时保持原样。</p>
        <h2>快照与检查点</h2>
        <p>每个读事务开始时记下日志文件的末尾位置，之后只看这个位置以前的页面，所以它读到的是一份稳定的快照。写事务继续往后追加，两者互不影响。</p>
        <p>日志文件不能无限增长，检查点负责把页面写回数据库文件。一个迟迟不结束的读事务会挡住检查点，日志文件随之变大，查询性能也会下降。</p>
        <h2>结论</h2>
        <p>WAL 模式让读写并行，但同一时刻仍然只有一个写事务。共享内存索引要求所有进程位于同一台机器，因此数据库不要放在网络文件系统上。</p>
      ]]></description>
    </item>
    <item>
      <title>实践：用一个脚本配置每晚的增量备份</title>
      <link>https://zh.example.com/backup</link>
      <guid isPermaLink="false">zh-3</guid>
      <pubDate>Wed, 25 Mar 2026 16:00:00 +0800</pubDate>
      <description><![CDATA[
        <p>没有演练过恢复的备份不能算备份。这篇教程用一个三十行的脚本搭建每晚的增量备份，并且让恢复演练也自动执行。</p>
        <p>第一步是安装备份工具，初始化一个加密仓库，把仓库密码另存到别处。第二步是配置排除清单，缓存目录和依赖目录通常占去七成空间，却都可以重新生成。</p>
        <p>第三步是把备份命令交给定时任务，保留最近七天、四周和十二个月的快照。脚本最后随机恢复十个文件并比较校验和，任何一个不一致就发出告警。</p>
        <p>部署以后，第一次全量备份用了两小时，此后每晚的增量备份不到三分钟。恢复演练在第二个月发现了一块开始损坏的硬盘。</p>
      ]]></description>
    </item>
    <item>
      <title>开源阅读器发布 3.0 版，新增离线模式</title>
      <link>https://zh.example.com/release</link>
      <guid isPermaLink="false">zh-4</guid>
      <pubDate>Wed, 25 Mar 2026 15:00:00 +0800</pubDate>
      <description><![CDATA[
        <p>一款开源阅读器今日宣布发布 3.0 版，这是该项目两年来的第一个大版本。新版本推出了离线模式，文章和图片可以提前下载到手机。</p>
        <p>据项目公告，同步协议经过重写，首次同步一万篇文章的时间从六分钟缩短到四十秒。旧版数据会在升级时自动迁移，迁移以后不能再降级。</p>
        <p>维护者表示，桌面版将在下个月上线，2.x 系列的安全更新会持续到年底。</p>
      ]]></description>
    </item>
    <item>
      <title>我不认为每个团队都需要每日站会</title>
      <link>https://zh.example.com/standup</link>
      <guid isPermaLink="false">zh-5</guid>
      <pubDate>Wed, 25 Mar 2026 14:00:00 +0800</pubDate>
      <description><![CDATA[
        <p>在我看来，每日站会解决的是信息不流动的问题，而很多团队并没有这个问题。任务看板已经写明了谁在做什么，再口头重复一遍未必有新的信息。</p>
        <p>我觉得真正的代价不是那十五分钟，而是被切成两半的上午。远程团队还要迁就时区，总有人在晚饭时间汇报进度。</p>
        <p>这个观点当然有争议。新组建的团队需要靠站会熟悉彼此，但半年以后，不妨停掉两周，看看有没有人想念它。</p>
      ]]></description>
    </item>
    <item>
      <title>会员周报：本周值得关注的五笔融资</title>
      <guid isPermaLink="false">zh-6</guid>
      <pubDate>Wed, 25 Mar 2026 13:00:00 +0800</pubDate>
      <description><![CDATA[
        <p>本周企业服务领域共有五笔融资，总额比上周多出三成，其中两家公司做的都是数据库工具。</p>
        <p>本文为付费内容，订阅后继续阅读。</p>
      ]]></description>
    </item>
    <item>
      <title>测试</title>
      <guid isPermaLink="false">zh-7</guid>
      <pubDate>Wed, 25 Mar 2026 12:00:00 +0800</pubDate>
    </item>
  </channel>
</rss>

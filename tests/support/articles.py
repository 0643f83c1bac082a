"""Three unrelated articles in each language."""

from tests.support.reposting import Post

CHINESE = [
    Post(
        "县城图书馆把夜间开放交给了读者",
        """青禾县图书馆从去年秋天起试行夜间开放，晚上九点以后由读者自己值班，馆员只在第二天早上清点。
起初馆里担心丢书，半年下来只少了 4 册，比有人看守的时候还少。值班表贴在门口，常常刚挂出来就被填满。
来得最多的是备考的年轻人和下了晚班的护士。有人带来台灯，有人修好了漏水的饮水机，窗台上还多了几盆绿萝。
馆长说，他们真正学到的是少定规矩。最早的守则写了满满两页，后来删到只剩关灯、锁门和小声说话。
电费每月多出 600 元，由附近的面馆和文具店分担。店主们的算盘很简单，街上晚间有人走动，生意就不会差。
邻近的乡镇也想照着办，难处在于住得分散，凑不齐值班的人。县里打算先挑有中学的镇子，借用学校的阅览室。
也有人提醒，热情总会退去，制度得经得起冷清的日子。馆里的回答是，哪天没人报名，那天就早点关门。""",
    ),
    Post(
        "果园用旧手机预报霜冻",
        """山坳里的梨园年年怕倒春寒，气象台的霜冻预报覆盖整片平原，对这种低洼地形常常不准，果农只能整夜守着温度计。
返乡的小伙子收来一批旧手机，接上测温探头，装进饭盒挂在树杈上，每隔 10 分钟把读数发到村里的群。
冷空气像水那样顺坡往下流，沟底比坡顶能低好几度。有了各处的读数，大家就知道该先在哪里点起烟堆。
今年开花期遇到寒潮，警报在凌晨响起，全村赶在结霜之前熏上了烟，保住了大半的花。
毛病也不少。电池怕冷，信号时有时无，喜鹊还啄断过电线。后来饭盒里塞了棉花，线也套上了竹管。
农技站想把这套办法写成手册，却发现最难写的是维护，设备坏了得有人愿意爬坡去看。
村里商量的结果是按地块轮流照管，秋后每户拿出 2 筐梨，算作给修理师傅的酬劳。""",
    ),
    Post(
        "数据库迁移为什么要能随时停下",
        """给正在运行的数据库改表，最怕做到半途才发现不对，而此时既不能前进也不能后退。好的迁移方案在每个步骤之后都可以停下。
先加新列，让程序同时写入新旧两处，读取仍然走旧列。这个阶段出了问题，删掉新列便回到原样。
然后分批回填历史记录，每批 500 行，批与批之间留出空隙，免得拖慢正常的查询。进度记在表里，中断以后接着做。
回填完成后抽样核对，再把读取切到新列。开关应当放在配置里，发现异常可以马上切回，用不着重新部署。
旧列至少保留 14 天。月底才跑的报表、别的团队写的脚本，往往要过很久才暴露出对它的依赖。
这样做比直接改表慢得多，代码里也会暂时多出难看的分支，换来的是任何时刻都不必停机抢修。
收尾同样要排进计划。没有人负责删除的过渡代码，会一直留到谁也说不清它的来历。""",
    ),
]
ENGLISH = [
    Post(
        "Ferry crews learn to charge between crossings",
        """\
The island's electric ferry has only minutes to charge between crossings, and its crews have had to learn a new \
way of docking to make them count.
The plug sits on a tower that rises with the tide. If the hull stops more than a hand's width from its mark, the \
arm refuses to connect and the captain has to back away.
In the early weeks nearly 30 landings went wrong. Painted lines on the quay and a cheap camera on the bow cured \
most of it.
Cold weather was harder. The batteries take power slowly when they are chilled, so the night watch now keeps \
them warm.
Passengers mostly notice the quiet. Regulars say that they have started to overhear each other, and choose their \
seats with more care.
The operator spends 40 percent less on energy, though the old diesel boat stays moored nearby for storms and \
repairs.""",
    ),
    Post(
        "A bakery that sells yesterday's bread first",
        """\
A small bakery by the station sells yesterday's bread at the front of the shop and keeps the fresh loaves behind \
the counter, against all the advice of the trade.
The owner tried it after weighing her bins for a month. She was throwing away 90 kilos, most of it perfectly \
good for toast.
Customers in a hurry take what is nearest and pay half. Those who want a warm crust simply ask, and nobody has \
complained.
Waste has fallen to a few trays, which a farmer collects for his hens. Takings are about level, and the ovens \
start an hour later.
Other shops have copied the idea with mixed results. It seems to need a steady stream of commuters, and rye \
rather than baguettes.
Her next experiment is a shelf where neighbours can leave the jam that they made too much of.""",
    ),
    Post(
        "Why a backup must be restored to count",
        """\
A backup that nobody has restored is only a hope. Disks fill, keys expire and folders are renamed, while the job \
goes on reporting success every night.
The cure is to restore something daily. Pick 20 files at random, fetch them from the archive, and compare their \
checksums with the originals.
Databases need more, since a dump can be complete and still useless. Load it into an empty server and run the \
queries that the business depends on.
Time the exercise as well. An archive that takes a week to download is no answer to a promise of recovery by \
morning.
Keep the instructions somewhere that survives the disaster, and have the newest colleague follow them without \
help.
Whatever that person stumbles over is the real state of your backups, and it is cheaper to find out on a calm \
afternoon.""",
    ),
]

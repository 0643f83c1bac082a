<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>Field Notes (sample)</title>
  <subtitle>Sample articles written for Signaldesk. Their events and figures are invented.</subtitle>
  <id>urn:signaldesk:sample:en</id>
  <link href="https://en.example.com/"/>
  <updated>2026-03-25T09:00:00Z</updated>
  <entry>
    <title>Lessons from a year of blameless incident reviews</title>
    <id>urn:signaldesk:sample:en:1</id>
    <link href="https://en.example.com/reviews"/>
    <updated>2026-03-25T09:00:00Z</updated>
    <content type="html"><![CDATA[
      <p>Our team held thirty incident reviews last year, and the useful ones all followed the same process. This is the checklist that came out of them.</p>
      <h2>Write the timeline first</h2>
      <p>An incident review starts with a timeline that everyone agrees on, built from logs and chat and not from memory. Arguments about causes mostly disappear once people see what each responder knew at each moment.</p>
      <h2>Limit the action items</h2>
      <p>Reviews that produced ten action items finished two of them. Reviews that produced three action items finished all three, so we now cap the list and give each item an owner and a date.</p>
      <h2>Conclusion</h2>
      <p>The lesson is that an incident review is only as good as its follow-up. We read last month's action items aloud before opening a new timeline, and repeat outages have fallen by half since we made that a habit. The principle carries over to any retrospective.</p>
    ]]></content>
  </entry>
  <entry>
    <title>How a Bloom filter works, explained with one array</title>
    <id>urn:signaldesk:sample:en:2</id>
    <link href="https://en.example.com/bloom"/>
    <updated>2026-03-25T08:00:00Z</updated>
    <content type="html"><![CDATA[
      <p>A Bloom filter answers whether an item might be in a set, using about ten bits of memory for each item. The data structure is a single bit array and a handful of hash functions.</p>
      <p>To add an item, the algorithm sets the bit that each hash function points to. To look an item up, it checks those same bits, and a single zero proves that the item was never added.</p>
      <p>False positives appear when other items happen to have set all the bits. With ten bits an item and seven hash functions, false positives occur about once in a hundred lookups.</p>
      <p>Storage engines keep a Bloom filter beside each file on disk, so most lookups for missing keys never touch the disk at all. A plain Bloom filter cannot delete, because clearing a bit might erase the evidence for another item. An implementation that needs deletion keeps a small counter in place of each bit, at four times the memory.</p>
    ]]></content>
  </entry>
  <entry>
    <title>Agent framework announces support for local models</title>
    <id>urn:signaldesk:sample:en:3</id>
    <link href="https://en.example.com/agents"/>
    <updated>2026-03-25T07:00:00Z</updated>
    <content type="html"><![CDATA[
      <p>An open source agent framework announced on Tuesday that its next release can run entirely on local models. The change lets an agent read private documents without sending them to a provider.</p>
      <p>According to the release notes, tool calls are now checked against a schema before they run, which the maintainers said cut failed calls from one in five to one in fifty. A laptop with sixteen gigabytes of memory is enough for the smallest supported model.</p>
      <p>The release is now available as a preview, and a stable version is planned for the spring.</p>
    ]]></content>
  </entry>
  <entry>
    <title>Limited time: forty percent discount on standing desks</title>
    <id>urn:signaldesk:sample:en:4</id>
    <link href="https://en.example.com/desks"/>
    <updated>2026-03-25T06:00:00Z</updated>
    <content type="html"><![CDATA[
      <p>This sponsored post brings you our biggest discount of the year, with forty percent off every standing desk in the store.</p>
      <p>Enter the promo code at checkout to get free shipping as well, and a coupon toward your next chair.</p>
      <p>Buy now, because this limited time offer ends on Sunday at midnight and stock is running low.</p>
    ]]></content>
  </entry>
</feed>

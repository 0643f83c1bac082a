<?xml version='1.0' encoding='utf-8'?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en"><id>urn:uuid:3702f2f9-c4d2-50ec-ae1a-54b1e5b60a7a</id><title>Signaldesk Digest</title><updated>2027-01-04T16:35:05+00:00</updated><generator>Signaldesk</generator><author><name>Signaldesk Digest</name></author><entry xml:lang="en"><id>urn:uuid:e0d9a659-b257-5ac2-ae45-1b44850c024a</id><title>Signaldesk Digest · 2027-01-05</title><summary>2 stories</summary><published>2027-01-04T16:35:05+00:00</published><updated>2027-01-04T16:35:05+00:00</updated><content type="html">&lt;section id="methods"&gt;
&lt;h2&gt;Methods&lt;/h2&gt;
&lt;article id="story-1"&gt;
&lt;h3&gt;&lt;span class="number"&gt;1&lt;span&gt;.&lt;/span&gt;&lt;/span&gt; &lt;a href="https://site.invalid/m-retries"&gt;m-retries&lt;/a&gt;&lt;/h3&gt;
&lt;p class="byline"&gt;Feed 1 · 15 Nov 2023&lt;/p&gt;
&lt;p&gt;81fc50e 0b5b9d7 6f44d51 b792ebe 933ed4f 0461d3c ae924de 97ab943 2cb6ab1 df8d2ab f03769d c70d601 f9162c0 0ae765b d0e62a3 f0fc391 9300595 d84453b b951b0e ff48fe0 659c04e 2c87b91 11d1951 5bb7ccc edcd471 05ac35b 8e47034 dcdfb2d a430db7 0f7efbe&lt;/p&gt;
&lt;ul&gt;&lt;li&gt;m-retries&lt;/li&gt;&lt;/ul&gt;
&lt;p class="keywords"&gt;&lt;span&gt;81fc50e&lt;/span&gt;&lt;i&gt; · &lt;/i&gt;&lt;span&gt;0b5b9d7&lt;/span&gt;&lt;/p&gt;
&lt;/article&gt;
&lt;/section&gt;
&lt;section id="tools_and_workflows"&gt;
&lt;h2&gt;Tools and workflows&lt;/h2&gt;
&lt;article id="story-2"&gt;
&lt;h3&gt;&lt;span class="number"&gt;2&lt;span&gt;.&lt;/span&gt;&lt;/span&gt; &lt;a href="https://site.invalid/t-tools"&gt;t-tools&lt;/a&gt;&lt;/h3&gt;
&lt;p class="byline"&gt;Feed 1 · 15 Nov 2023&lt;/p&gt;
&lt;p&gt;2edf025 160cdc4 11b2cbf 53ec100 c3ed6e8 37b2797 37ce186 be51d10 963f1f2 a3df7c8 829bf4d 9b5637d ead5af7 c98652d fc6ee59 5dab996 df85d6d bb2824d 34e5ce2 56268bd 7a58ba5 696af4b 2a184b6 c11d3ea 32213ae f03cc84 9d648dc 0a75779 a35d732 8bf9125&lt;/p&gt;
&lt;ul&gt;&lt;li&gt;t-tools&lt;/li&gt;&lt;/ul&gt;
&lt;p class="keywords"&gt;&lt;span&gt;2edf025&lt;/span&gt;&lt;i&gt; · &lt;/i&gt;&lt;span&gt;160cdc4&lt;/span&gt;&lt;/p&gt;
&lt;/article&gt;
&lt;/section&gt;
</content></entry></feed>
<!-- signaldesk b937a0b076887827 -->

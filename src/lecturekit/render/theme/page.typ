#set page(paper: "$papersize$", margin: $if(margin)$($for(margin/pairs)$$margin.key$: $margin.value$, $endfor$)$else$(x: 2.6cm, top: 2.7cm, bottom: 2.5cm)$endif$)
